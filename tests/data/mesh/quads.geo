// [0,2] x [0,1]: quadrilaterals on the left, and on the right triangles that face down.
Point(1) = {0, 0, 0, 0.3}; Point(2) = {1, 0, 0, 0.3}; Point(3) = {2, 0, 0, 0.3};
Point(4) = {2, 1, 0, 0.3}; Point(5) = {1, 1, 0, 0.3}; Point(6) = {0, 1, 0, 0.3};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 5};
Line(5) = {5, 6}; Line(6) = {1, 6}; Line(7) = {2, 5};
Curve Loop(1) = {1, 7, 5, -6}; Plane Surface(1) = {1};
Curve Loop(2) = {7, -4, -3, -2}; Plane Surface(2) = {2};
Recombine Surface{1};
Periodic Curve{3} = {6} Translate{2, 0, 0};

Physical Point("corner", 1) = {1};
Physical Curve("côté gauche", 1) = {6};
Physical Curve("outside", 2) = {1:5, -6};
Physical Curve(7) = {7};
Physical Surface("quads", 1) = {1};
Physical Surface("all", 2) = {1, -2};
