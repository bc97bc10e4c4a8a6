file(GLOB sources CONFIGURE_DEPENDS blocks/*.c)
target_sources(skerry_objects PRIVATE ${sources})
skerry_add_kernels(sk_block_kernels blocks/kernels.cu)
