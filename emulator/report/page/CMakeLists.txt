# The parts of the HTML page go to lib/weft/page, with the system's copy of the D3 library.
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED
          DOC "D3 version 5, as in Debian's node-d3")
file(GLOB parts CONFIGURE_DEPENDS *.html *.css *.js)
foreach(part ${parts} ${D3_SCRIPT})
  get_filename_component(name ${part} NAME)
  configure_file(${part} ${PROJECT_BINARY_DIR}/lib/weft/page/${name} COPYONLY)
endforeach()
