# Checks that no symbol or text in LIBRARY comes from FFTW, or refers to it.
cmake_minimum_required(VERSION 3.24)

file(STRINGS ${LIBRARY} traces REGEX "fftwf?[-_]")
if(traces)
  message(SEND_ERROR "${LIBRARY} holds traces of FFTW: ${traces}")
endif()
