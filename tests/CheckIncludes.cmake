# Fails if a file includes what its place in the architecture forbids.

function(forbid pattern reason)
  list(TRANSFORM ARGN PREPEND ${ROOT}/)
  file(GLOB_RECURSE files ${ARGN})
  if(NOT files)
    message(SEND_ERROR "No file matches ${ARGN}")
  endif()
  foreach(file ${files})
    file(STRINGS ${file} lines REGEX "^#include [<\"](${pattern})")
    if(lines AND NOT (file MATCHES "${EXCEPT}" AND EXCEPT))
      message(SEND_ERROR "${file}: ${lines}: ${reason}")
    endif()
  endforeach()
endfunction()

set(entry_headers "Simbody.h|SimTK[a-z]+.h|Carom[A-Za-z]*.h")
forbid("Simmath/|Simbody/|Nonsmooth/|${entry_headers}" "SimTKcommon is the first library"
       SimTKcommon/*.h SimTKcommon/*.cpp)
forbid("Simbody/|Nonsmooth/|${entry_headers}" "Simmath uses only SimTKcommon" Simmath/*.h Simmath/*.cpp)
forbid("Nonsmooth/|${entry_headers}" "Simbody uses only the libraries before it" Simbody/*.h Simbody/*.cpp)
forbid("Simmath/|Simbody/|SimTKcommon/(state|system)/|Nonsmooth/[^s]|Nonsmooth/schemes|${entry_headers}" "the solvers know matrices, not Systems"
       Nonsmooth/solvers/*.h Nonsmooth/solvers/*.cpp)
forbid("${entry_headers}" "the library includes what it needs" Nonsmooth/*.h Nonsmooth/*.cpp)
forbid("Simbody/" "only the multibody folder knows bodies" Nonsmooth/laws/* Nonsmooth/path/* Nonsmooth/events/*
       Nonsmooth/model/* Nonsmooth/schemes/* Nonsmooth/graph/*)
forbid(".*/detail/" "programs use public headers only" examples/*.h examples/*.cpp cli/*.h cli/*.cpp python/*.h python/*.cpp)

set(EXCEPT "/detail/|EigenMaps.h")
forbid("Eigen/|fmt/|sundials/|cvode/|.*/Fail.h|.*/EigenMaps.h" "users do not compile against the dependencies"
       include/*.h SimTKcommon/*.h Simmath/*.h Simbody/*.h)
forbid("Eigen/|fmt/|Nonsmooth/solvers/|.*/detail/" "Carom.h stays free of the dependencies" Nonsmooth/laws/*.h
       Nonsmooth/path/*.h Nonsmooth/events/*.h Nonsmooth/schemes/*.h Nonsmooth/graph/*.h Nonsmooth/multibody/*.h)
forbid("fmt/|.*/detail/" "the solvers' users compile against Eigen alone" Nonsmooth/solvers/*.h)
