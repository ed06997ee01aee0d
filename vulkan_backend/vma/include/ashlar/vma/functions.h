/* The functions. A call that fails leaves null handles and zeros in its outputs.
 * Each pointer parameter says whether it may be null. */

/* The allocator. It is thread-safe, unless it was created as externally synchronised. */

#ifdef VOLK_HEADER_VERSION
/* Fills a function table from volk, for the create info's device, version and flags. */
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaImportVulkanFunctionsFromVolk(const VmaAllocatorCreateInfo* VMA_NOT_NULL pAllocatorCreateInfo,
                                 VmaVulkanFunctions* VMA_NOT_NULL pDstVulkanFunctions);
#endif
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAllocator(const VmaAllocatorCreateInfo* VMA_NOT_NULL pCreateInfo,
                                                       VmaAllocator* VMA_NOT_NULL pAllocator);
/* Reports what has leaked, and releases it. */
VMA_CALL_PRE void VMA_CALL_POST vmaDestroyAllocator(VmaAllocator allocator);
VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocatorInfo(VmaAllocator allocator,
                                                    VmaAllocatorInfo* VMA_NOT_NULL pAllocatorInfo);
VMA_CALL_PRE void VMA_CALL_POST vmaGetPhysicalDeviceProperties(
    VmaAllocator allocator, const VkPhysicalDeviceProperties** VMA_NOT_NULL ppPhysicalDeviceProperties);
/* A heap with a limit has that as its size. */
VMA_CALL_PRE void VMA_CALL_POST vmaGetMemoryProperties(VmaAllocator allocator,
                                                       const VkPhysicalDeviceMemoryProperties** VMA_NOT_NULL
                                                           ppPhysicalDeviceMemoryProperties);
VMA_CALL_PRE void VMA_CALL_POST vmaGetMemoryTypeProperties(VmaAllocator allocator, uint32_t memoryTypeIndex,
                                                           VkMemoryPropertyFlags* VMA_NOT_NULL pFlags);
/* Optional. It refreshes the budgets, and ages the empty blocks that are kept for reuse. */
VMA_CALL_PRE void VMA_CALL_POST vmaSetCurrentFrameIndex(VmaAllocator allocator, uint32_t frameIndex);

/* Statistics. "Get" is quick; "Calculate" visits every allocation. */

/* Writes one entry for each heap of the device. */
VMA_CALL_PRE void VMA_CALL_POST vmaGetHeapBudgets(
    VmaAllocator allocator,
    VmaBudget* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL("VkPhysicalDeviceMemoryProperties::memoryHeapCount")
        pBudgets);
VMA_CALL_PRE void VMA_CALL_POST vmaCalculateStatistics(VmaAllocator allocator,
                                                       VmaTotalStatistics* VMA_NOT_NULL pStats);
VMA_CALL_PRE void VMA_CALL_POST vmaGetPoolStatistics(VmaAllocator allocator, VmaPool pool,
                                                     VmaStatistics* VMA_NOT_NULL pPoolStats);
VMA_CALL_PRE void VMA_CALL_POST vmaCalculatePoolStatistics(VmaAllocator allocator, VmaPool pool,
                                                           VmaDetailedStatistics* VMA_NOT_NULL pPoolStats);
#if VMA_STATS_STRING_ENABLED
/* JSON, with every block and allocation if `detailedMap` is set. Null if host memory runs out. */
VMA_CALL_PRE void VMA_CALL_POST vmaBuildStatsString(VmaAllocator allocator, char** VMA_NOT_NULL ppStatsString,
                                                    VkBool32 detailedMap);
VMA_CALL_PRE void VMA_CALL_POST vmaFreeStatsString(VmaAllocator allocator, char* VMA_NULLABLE pStatsString);
#endif

/* Memory types. VK_ERROR_FEATURE_NOT_PRESENT says that none has the required flags. */

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaFindMemoryTypeIndex(VmaAllocator allocator, uint32_t memoryTypeBits,
                       const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo,
                       uint32_t* VMA_NOT_NULL pMemoryTypeIndex);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaFindMemoryTypeIndexForBufferInfo(
    VmaAllocator allocator, const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo,
    uint32_t* VMA_NOT_NULL pMemoryTypeIndex);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaFindMemoryTypeIndexForImageInfo(
    VmaAllocator allocator, const VkImageCreateInfo* VMA_NOT_NULL pImageCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo,
    uint32_t* VMA_NOT_NULL pMemoryTypeIndex);

/* Pools: blocks of one memory type with settings of their own. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreatePool(VmaAllocator allocator,
                                                  const VmaPoolCreateInfo* VMA_NOT_NULL pCreateInfo,
                                                  VmaPool* VMA_NOT_NULL pPool);
VMA_CALL_PRE void VMA_CALL_POST vmaDestroyPool(VmaAllocator allocator, VmaPool pool);
VMA_CALL_PRE void VMA_CALL_POST vmaGetPoolName(VmaAllocator allocator, VmaPool pool,
                                               const char** VMA_NOT_NULL ppName);
/* The name is copied, and may be null. */
VMA_CALL_PRE void VMA_CALL_POST vmaSetPoolName(VmaAllocator allocator, VmaPool pool,
                                               const char* VMA_NULLABLE pName);

/* Buffers and images. One call creates, allocates and binds. The destroy calls accept nulls. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateBuffer(
    VmaAllocator allocator, const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo, VkBuffer* VMA_NOT_NULL pBuffer,
    VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateBufferWithAlignment(
    VmaAllocator allocator, const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo, VkDeviceSize minAlignment,
    VkBuffer* VMA_NOT_NULL pBuffer, VmaAllocation* VMA_NOT_NULL pAllocation,
    VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateImage(
    VmaAllocator allocator, const VkImageCreateInfo* VMA_NOT_NULL pImageCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo, VkImage* VMA_NOT_NULL pImage,
    VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE void VMA_CALL_POST vmaDestroyBuffer(VmaAllocator allocator, VkBuffer buffer,
                                                 VmaAllocation allocation);
VMA_CALL_PRE void VMA_CALL_POST vmaDestroyImage(VmaAllocator allocator, VkImage image,
                                                VmaAllocation allocation);

/* Memory alone. Outside a pool, these can't take an AUTO usage. */

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaAllocateMemory(VmaAllocator allocator, const VkMemoryRequirements* VMA_NOT_NULL pVkMemoryRequirements,
                  const VmaAllocationCreateInfo* VMA_NOT_NULL pCreateInfo,
                  VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
/* Makes `allocationCount` allocations from the first requirement and create info: all of them, or none. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryPages(
    VmaAllocator allocator,
    const VkMemoryRequirements* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(allocationCount) pVkMemoryRequirements,
    const VmaAllocationCreateInfo* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(allocationCount) pCreateInfo,
    size_t allocationCount, VmaAllocation* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(allocationCount) pAllocations,
    VmaAllocationInfo* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryForBuffer(
    VmaAllocator allocator, VkBuffer buffer, const VmaAllocationCreateInfo* VMA_NOT_NULL pCreateInfo,
    VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryForImage(
    VmaAllocator allocator, VkImage image, const VmaAllocationCreateInfo* VMA_NOT_NULL pCreateInfo,
    VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
/* These skip nulls. */
VMA_CALL_PRE void VMA_CALL_POST vmaFreeMemory(VmaAllocator allocator, VmaAllocation allocation);
VMA_CALL_PRE void VMA_CALL_POST
vmaFreeMemoryPages(VmaAllocator allocator, size_t allocationCount,
                   const VmaAllocation* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(allocationCount) pAllocations);

/* Always dedicated, with a chain for VkMemoryAllocateInfo::pNext that may be null. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateDedicatedMemory(
    VmaAllocator allocator, const VkMemoryRequirements* VMA_NOT_NULL pVkMemoryRequirements,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pCreateInfo, void* VMA_NULLABLE pMemoryAllocateNext,
    VmaAllocation* VMA_NOT_NULL pAllocation, VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateDedicatedBuffer(
    VmaAllocator allocator, const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo, void* VMA_NULLABLE pMemoryAllocateNext,
    VkBuffer* VMA_NOT_NULL pBuffer, VmaAllocation* VMA_NOT_NULL pAllocation,
    VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateDedicatedImage(
    VmaAllocator allocator, const VkImageCreateInfo* VMA_NOT_NULL pImageCreateInfo,
    const VmaAllocationCreateInfo* VMA_NOT_NULL pAllocationCreateInfo, void* VMA_NULLABLE pMemoryAllocateNext,
    VkImage* VMA_NOT_NULL pImage, VmaAllocation* VMA_NOT_NULL pAllocation,
    VmaAllocationInfo* VMA_NULLABLE pAllocationInfo);

/* Binding and aliasing. Offsets count from the allocation's start. A `pNext` needs vkBind*Memory2. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindBufferMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                        VkBuffer buffer);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindBufferMemory2(VmaAllocator allocator, VmaAllocation allocation,
                                                         VkDeviceSize allocationLocalOffset, VkBuffer buffer,
                                                         const void* VMA_NULLABLE pNext);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindImageMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                       VkImage image);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindImageMemory2(VmaAllocator allocator, VmaAllocation allocation,
                                                        VkDeviceSize allocationLocalOffset, VkImage image,
                                                        const void* VMA_NULLABLE pNext);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingBuffer(
    VmaAllocator allocator, VmaAllocation allocation,
    const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo, VkBuffer* VMA_NOT_NULL pBuffer);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingBuffer2(
    VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize allocationLocalOffset,
    const VkBufferCreateInfo* VMA_NOT_NULL pBufferCreateInfo, VkBuffer* VMA_NOT_NULL pBuffer);
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaCreateAliasingImage(VmaAllocator allocator, VmaAllocation allocation,
                       const VkImageCreateInfo* VMA_NOT_NULL pImageCreateInfo, VkImage* VMA_NOT_NULL pImage);
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaCreateAliasingImage2(VmaAllocator allocator, VmaAllocation allocation, VkDeviceSize allocationLocalOffset,
                        const VkImageCreateInfo* VMA_NOT_NULL pImageCreateInfo, VkImage* VMA_NOT_NULL pImage);

/* An allocation's properties. */

VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationInfo(VmaAllocator allocator, VmaAllocation allocation,
                                                     VmaAllocationInfo* VMA_NOT_NULL pAllocationInfo);
VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationInfo2(VmaAllocator allocator, VmaAllocation allocation,
                                                      VmaAllocationInfo2* VMA_NOT_NULL pAllocationInfo);
VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationMemoryProperties(VmaAllocator allocator,
                                                                 VmaAllocation allocation,
                                                                 VkMemoryPropertyFlags* VMA_NOT_NULL pFlags);
VMA_CALL_PRE void VMA_CALL_POST vmaSetAllocationUserData(VmaAllocator allocator, VmaAllocation allocation,
                                                         void* VMA_NULLABLE pUserData);
/* The name is copied, and may be null. */
VMA_CALL_PRE void VMA_CALL_POST vmaSetAllocationName(VmaAllocator allocator, VmaAllocation allocation,
                                                     const char* VMA_NULLABLE pName);
#if VMA_EXTERNAL_MEMORY_WIN32
/* A handle to the whole VkDeviceMemory, for a process or with null for this one. The caller closes it. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaGetMemoryWin32Handle(VmaAllocator allocator, VmaAllocation allocation,
                                                            HANDLE hTargetProcess,
                                                            HANDLE* VMA_NOT_NULL pHandle);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaGetMemoryWin32Handle2(VmaAllocator allocator, VmaAllocation allocation,
                                                             VkExternalMemoryHandleTypeFlagBits handleType,
                                                             HANDLE hTargetProcess,
                                                             HANDLE* VMA_NOT_NULL pHandle);
#endif

/* Host access. Offsets count from the allocation's start, and need no alignment. */

/* Any host-visible allocation may be mapped. Maps nest, also on top of the MAPPED flag. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaMapMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                 void** VMA_NOT_NULL ppData);
VMA_CALL_PRE void VMA_CALL_POST vmaUnmapMemory(VmaAllocator allocator, VmaAllocation allocation);
/* Free on coherent memory. A size may be VK_WHOLE_SIZE. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaFlushAllocation(VmaAllocator allocator, VmaAllocation allocation,
                                                       VkDeviceSize offset, VkDeviceSize size);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaInvalidateAllocation(VmaAllocator allocator, VmaAllocation allocation,
                                                            VkDeviceSize offset, VkDeviceSize size);
/* Null `offsets` are zeros, and null `sizes` reach to the end. */
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaFlushAllocations(VmaAllocator allocator, uint32_t allocationCount,
                    const VmaAllocation* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) allocations,
                    const VkDeviceSize* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) offsets,
                    const VkDeviceSize* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) sizes);
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaInvalidateAllocations(VmaAllocator allocator, uint32_t allocationCount,
                         const VmaAllocation* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) allocations,
                         const VkDeviceSize* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) offsets,
                         const VkDeviceSize* VMA_NULLABLE VMA_LEN_IF_NOT_NULL(allocationCount) sizes);
/* These map, and flush or invalidate, if necessary. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCopyMemoryToAllocation(
    VmaAllocator allocator, const void* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(size) pSrcHostPointer,
    VmaAllocation dstAllocation, VkDeviceSize dstAllocationLocalOffset, VkDeviceSize size);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCopyAllocationToMemory(
    VmaAllocator allocator, VmaAllocation srcAllocation, VkDeviceSize srcAllocationLocalOffset,
    void* VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(size) pDstHostPointer, VkDeviceSize size);

/* With VMA_DEBUG_MARGIN and VMA_DEBUG_DETECT_CORRUPTION, these check the margins in coherent memory.
 * VK_ERROR_UNKNOWN says that one was overwritten, and VK_ERROR_FEATURE_NOT_PRESENT that there are none. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCheckCorruption(VmaAllocator allocator, uint32_t memoryTypeBits);
VMA_CALL_PRE VkResult VMA_CALL_POST vmaCheckPoolCorruption(VmaAllocator allocator, VmaPool pool);

/* Defragmentation. Run passes until either of their calls returns VK_SUCCESS, not VK_INCOMPLETE. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBeginDefragmentation(VmaAllocator allocator,
                                                            const VmaDefragmentationInfo* VMA_NOT_NULL pInfo,
                                                            VmaDefragmentationContext* VMA_NOT_NULL pContext);
/* Lists moves. For each, create a resource at the destination and copy, or change its `operation`. */
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaBeginDefragmentationPass(VmaAllocator allocator, VmaDefragmentationContext context,
                            VmaDefragmentationPassMoveInfo* VMA_NOT_NULL pPassInfo);
/* Call it when the copies have completed. The allocations then refer to their destinations. */
VMA_CALL_PRE VkResult VMA_CALL_POST
vmaEndDefragmentationPass(VmaAllocator allocator, VmaDefragmentationContext context,
                          VmaDefragmentationPassMoveInfo* VMA_NOT_NULL pPassInfo);
/* `pStats` may be null. */
VMA_CALL_PRE void VMA_CALL_POST vmaEndDefragmentation(VmaAllocator allocator,
                                                      VmaDefragmentationContext context,
                                                      VmaDefragmentationStats* VMA_NULLABLE pStats);

/* Virtual blocks: ranges in a span of integers, with no device. One thread uses a block at a time. */

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateVirtualBlock(
    const VmaVirtualBlockCreateInfo* VMA_NOT_NULL pCreateInfo, VmaVirtualBlock* VMA_NOT_NULL pVirtualBlock);
/* The block is empty, or null. */
VMA_CALL_PRE void VMA_CALL_POST vmaDestroyVirtualBlock(VmaVirtualBlock virtualBlock);
/* `pOffset` may be null. If nothing fits: VK_ERROR_OUT_OF_DEVICE_MEMORY, and an offset of UINT64_MAX. */
VMA_CALL_PRE VkResult VMA_CALL_POST vmaVirtualAllocate(
    VmaVirtualBlock virtualBlock, const VmaVirtualAllocationCreateInfo* VMA_NOT_NULL pCreateInfo,
    VmaVirtualAllocation* VMA_NOT_NULL pAllocation, VkDeviceSize* VMA_NULLABLE pOffset);
VMA_CALL_PRE void VMA_CALL_POST vmaVirtualFree(VmaVirtualBlock virtualBlock, VmaVirtualAllocation allocation);
/* Frees all of its allocations. */
VMA_CALL_PRE void VMA_CALL_POST vmaClearVirtualBlock(VmaVirtualBlock virtualBlock);
VMA_CALL_PRE VkBool32 VMA_CALL_POST vmaIsVirtualBlockEmpty(VmaVirtualBlock virtualBlock);
VMA_CALL_PRE void VMA_CALL_POST
vmaGetVirtualAllocationInfo(VmaVirtualBlock virtualBlock, VmaVirtualAllocation allocation,
                            VmaVirtualAllocationInfo* VMA_NOT_NULL pVirtualAllocInfo);
VMA_CALL_PRE void VMA_CALL_POST vmaSetVirtualAllocationUserData(VmaVirtualBlock virtualBlock,
                                                                VmaVirtualAllocation allocation,
                                                                void* VMA_NULLABLE pUserData);
VMA_CALL_PRE void VMA_CALL_POST vmaGetVirtualBlockStatistics(VmaVirtualBlock virtualBlock,
                                                             VmaStatistics* VMA_NOT_NULL pStats);
VMA_CALL_PRE void VMA_CALL_POST
vmaCalculateVirtualBlockStatistics(VmaVirtualBlock virtualBlock, VmaDetailedStatistics* VMA_NOT_NULL pStats);
#if VMA_STATS_STRING_ENABLED
VMA_CALL_PRE void VMA_CALL_POST vmaBuildVirtualBlockStatsString(VmaVirtualBlock virtualBlock,
                                                                char** VMA_NOT_NULL ppStatsString,
                                                                VkBool32 detailedMap);
VMA_CALL_PRE void VMA_CALL_POST vmaFreeVirtualBlockStatsString(VmaVirtualBlock virtualBlock,
                                                               char* VMA_NULLABLE pStatsString);
#endif
