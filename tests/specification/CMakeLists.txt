ashlar_add_test(specification
  SOURCES allocate_flags_test.cpp create_infos_test.cpp image_transfers_test.cpp imports_test.cpp
          instance_version_test.cpp range_alignment_test.cpp
  LINKS ashlar::vma ashlar_simulated)
