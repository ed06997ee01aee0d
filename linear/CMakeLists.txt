ashlar_add_layer(linear SOURCES linear.cpp LINKS ashlar::tlsf)
