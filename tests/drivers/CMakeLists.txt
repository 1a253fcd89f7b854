gltap_add_rig_test(drivers-known SOURCES known.c)
gltap_add_rig_test(drivers-stale SOURCES stale.c)
