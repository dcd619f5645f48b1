// [0,2] x [0,1] x [0,2]: hexahedra beside prisms, under tetrahedra that pyramids join to the first.
Point(1) = {0, 0, 0, 0.6}; Point(2) = {1, 0, 0, 0.6}; Point(3) = {2, 0, 0, 0.6};
Point(4) = {2, 1, 0, 0.6}; Point(5) = {1, 1, 0, 0.6}; Point(6) = {0, 1, 0, 0.6};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 5};
Line(5) = {5, 6}; Line(6) = {6, 1}; Line(7) = {2, 5};
Curve Loop(1) = {1, 7, 5, 6}; Plane Surface(1) = {1};
Curve Loop(2) = {2, 3, 4, -7}; Plane Surface(2) = {2};
Transfinite Curve{1:7} = 3; Transfinite Surface{1}; Recombine Surface{1};
low[] = Extrude{0, 0, 1}{Surface{1, 2}; Layers{2}; Recombine;};
high[] = Extrude{0, 0, 1}{Surface{low[0], low[6]};};

Physical Surface("floor", 1) = {1, 2};
Physical Surface("middle", 2) = {low[0], low[6]};
Physical Surface("outside", 3) = CombinedBoundary{Volume{:};};
Physical Volume("layers", 1) = {low[1], low[7]};
Physical Volume("all", 2) = Volume{:};
