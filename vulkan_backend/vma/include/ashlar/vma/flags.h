/* Flags and enumerations. */
/* NOLINTBEGIN(modernize-use-using): this is C */

/* All but the first say that an extension or feature is enabled on the device. */
typedef enum VmaAllocatorCreateFlagBits {
    VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT = 0x1,  /* One thread at a time, so no locks. */
    VMA_ALLOCATOR_CREATE_KHR_DEDICATED_ALLOCATION_BIT = 0x2, /* Implied from Vulkan 1.1. */
    VMA_ALLOCATOR_CREATE_KHR_BIND_MEMORY2_BIT = 0x4,         /* Implied from Vulkan 1.1. */
    VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT = 0x8,
    VMA_ALLOCATOR_CREATE_AMD_DEVICE_COHERENT_MEMORY_BIT = 0x10,
    VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT = 0x20,
    VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT = 0x40,
    VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT = 0x80,
    VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE5_BIT = 0x100,
    VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT = 0x200,
    VMA_ALLOCATOR_CREATE_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaAllocatorCreateFlagBits;
typedef VkFlags VmaAllocatorCreateFlags;

/* The AUTO usages depend on the resource's create info and the HOST_ACCESS flags. */
typedef enum VmaMemoryUsage {
    VMA_MEMORY_USAGE_UNKNOWN = 0,              /* The required and preferred flags decide. */
    VMA_MEMORY_USAGE_GPU_ONLY = 1,             /* Device-local if possible. */
    VMA_MEMORY_USAGE_CPU_ONLY = 2,             /* Mappable and coherent. */
    VMA_MEMORY_USAGE_CPU_TO_GPU = 3,           /* Mappable, and device-local if possible. */
    VMA_MEMORY_USAGE_GPU_TO_CPU = 4,           /* Mappable, and cached if possible. */
    VMA_MEMORY_USAGE_CPU_COPY = 5,             /* Out of device-local memory if possible. */
    VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED = 6, /* Dedicated. Fails where there is no lazy memory. */
    VMA_MEMORY_USAGE_AUTO = 7,
    VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE = 8,
    VMA_MEMORY_USAGE_AUTO_PREFER_HOST = 9,
    VMA_MEMORY_USAGE_MAX_ENUM = 0x7FFFFFFF
} VmaMemoryUsage;

typedef enum VmaAllocationCreateFlagBits {
    VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT = 0x1,       /* A VkDeviceMemory of its own, at offset 0. */
    VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT = 0x2,         /* Use only the blocks that exist. */
    VMA_ALLOCATION_CREATE_MAPPED_BIT = 0x4,                 /* Keep it mapped, if it is host-visible. */
    VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT = 0x20, /* pUserData is the name. */
    VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT = 0x40,         /* From the end of a linear pool's only block. */
    VMA_ALLOCATION_CREATE_DONT_BIND_BIT = 0x80,             /* The caller binds the resource. */
    VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT = 0x100,        /* Fail rather than pass the budget. */
    VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT = 0x200,            /* Other resources may be bound to it. */
    VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT = 0x400, /* Written in order, never read. */
    VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT = 0x800,           /* Read, or written in any order. */
    VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT = 0x1000, /* It need not be mappable. */
    VMA_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT = 0x10000,               /* Miss no hole that fits. */
    VMA_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT = 0x20000,                 /* The default. */
    VMA_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT = 0x40000,               /* The lowest offset that fits. */
    VMA_ALLOCATION_CREATE_STRATEGY_BEST_FIT_BIT = 0x10000,
    VMA_ALLOCATION_CREATE_STRATEGY_FIRST_FIT_BIT = 0x20000,
    VMA_ALLOCATION_CREATE_STRATEGY_MASK = 0x70000,
    VMA_ALLOCATION_CREATE_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaAllocationCreateFlagBits;
typedef VkFlags VmaAllocationCreateFlags;

typedef enum VmaPoolCreateFlagBits {
    VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT = 0x2, /* Only optimal images, or none. */
    VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT = 0x4, /* An arena, a stack, a double stack or a ring. */
    VMA_POOL_CREATE_ALGORITHM_MASK = 0x4,
    VMA_POOL_CREATE_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaPoolCreateFlagBits;
typedef VkFlags VmaPoolCreateFlags;

/* One planner implements all four. */
typedef enum VmaDefragmentationFlagBits {
    VMA_DEFRAGMENTATION_FLAG_ALGORITHM_FAST_BIT = 0x1,
    VMA_DEFRAGMENTATION_FLAG_ALGORITHM_BALANCED_BIT = 0x2,
    VMA_DEFRAGMENTATION_FLAG_ALGORITHM_FULL_BIT = 0x4,
    VMA_DEFRAGMENTATION_FLAG_ALGORITHM_EXTENSIVE_BIT = 0x8,
    VMA_DEFRAGMENTATION_FLAG_ALGORITHM_MASK = 0xF,
    VMA_DEFRAGMENTATION_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaDefragmentationFlagBits;
typedef VkFlags VmaDefragmentationFlags;

/* The caller's decision on a move. */
typedef enum VmaDefragmentationMoveOperation {
    VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY = 0,    /* The contents were copied. */
    VMA_DEFRAGMENTATION_MOVE_OPERATION_IGNORE = 1,  /* Do not move it. */
    VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY = 2, /* Free it. */
} VmaDefragmentationMoveOperation;

typedef enum VmaVirtualBlockCreateFlagBits {
    VMA_VIRTUAL_BLOCK_CREATE_LINEAR_ALGORITHM_BIT = 0x1,
    VMA_VIRTUAL_BLOCK_CREATE_ALGORITHM_MASK = 0x1,
    VMA_VIRTUAL_BLOCK_CREATE_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaVirtualBlockCreateFlagBits;
typedef VkFlags VmaVirtualBlockCreateFlags;

/* As in VmaAllocationCreateFlagBits. */
typedef enum VmaVirtualAllocationCreateFlagBits {
    VMA_VIRTUAL_ALLOCATION_CREATE_UPPER_ADDRESS_BIT = 0x40,
    VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT = 0x10000,
    VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT = 0x20000,
    VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT = 0x40000,
    VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MASK = 0x70000,
    VMA_VIRTUAL_ALLOCATION_CREATE_FLAG_BITS_MAX_ENUM = 0x7FFFFFFF
} VmaVirtualAllocationCreateFlagBits;
typedef VkFlags VmaVirtualAllocationCreateFlags;
/* NOLINTEND(modernize-use-using) */
