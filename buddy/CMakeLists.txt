ashlar_add_layer(buddy NATIVE_SOURCES buddy.cpp LINKS ashlar::tlsf)
