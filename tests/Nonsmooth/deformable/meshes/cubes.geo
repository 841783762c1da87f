// Two unit cubes that touch, and share no node. Gmsh 4.8.4 made each file here from this one:
//
//     gmsh -3 cubes.geo -format msh22 -o text22.msh
//
// with msh41 for version 4.1, -bin for binary, -save_parametric for parametric, and -part 2 for parts.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {0, 0, 1, 1, 1, 1};
Point(100) = {5, 5, 5};
MeshSize{ PointsOf{ Volume{1, 2}; } } = 2;
Physical Volume("lower") = {1};
Physical Volume("upper") = {2};
Physical Volume("both cubes") = {1, 2};
Physical Surface("base") = {5};
Physical Surface(40) = {12};
Physical Point("stray") = {100};
