ashlar_add_layer(tlsf SOURCES listed_ranges.cpp listed_spans.cpp listed_validate.cpp tlsf.cpp LINKS ashlar::base)
# Nothing here uses RTTI, but a program that has it can derive an algorithm only from a class with type information.
target_compile_options(ashlar_tlsf PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-frtti>)
