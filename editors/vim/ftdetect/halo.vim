autocmd BufNewFile,BufRead *.halo setfiletype halo
