/* As much of windows.h as Vulkan's headers and Win32 handles need. win32_handles.cpp has the functions. */
#pragma once

typedef void *HANDLE, *HINSTANCE, *HWND, *HMONITOR;
typedef unsigned long DWORD;
typedef int BOOL;
typedef const unsigned short* LPCWSTR;
typedef struct SECURITY_ATTRIBUTES SECURITY_ATTRIBUTES;

HANDLE GetCurrentProcess(void);
BOOL DuplicateHandle(HANDLE from_process, HANDLE from, HANDLE to_process, HANDLE* to, DWORD access,
                     BOOL inherit, DWORD options);
BOOL CloseHandle(HANDLE handle);

#define FALSE 0
#define DUPLICATE_SAME_ACCESS 2
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define IN
#define OUT
#define ERROR 0
