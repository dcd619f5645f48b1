" Halocline's model language.
if exists('b:current_syntax')
  finish
endif

syntax keyword haloKeyword grid mesh precision param field scalar let fn use boundary step
syntax keyword haloKeyword monitor probe source output require return stop repeat for if then else
syntax keyword haloKeyword over from size at like in when every until and or not
syntax keyword haloKeyword periodic dirichlet neumann across f32 f64

syntax keyword haloFunction abs sqrt floor ceil round sign exp log log2 log10 erf
syntax keyword haloFunction sin cos tan asin acos atan atan2 sinh cosh tanh pow min max
syntax keyword haloFunction sum mean rms total len components random read faces group

syntax keyword haloValue i j k x y z nx ny nz dx dy dz X Y Z axes spacing dim
syntax keyword haloValue t n dt pi machine_epsilon
syntax keyword haloValue volume area distance normal link centroid wall

" The dots of a range such as 0..9 belong to neither number.
syntax match haloRange /\.\./
syntax match haloNumber /\v(<\d+(\.\.@!\d*)?|\.\d+)([eE][-+]?\d+)?/
syntax match haloString /"[^"]*"/
syntax match haloComment /#.*/ contains=@Spell

highlight default link haloKeyword Keyword
highlight default link haloFunction Function
highlight default link haloValue Special
highlight default link haloNumber Number
highlight default link haloString String
highlight default link haloComment Comment

let b:current_syntax = 'halo'
