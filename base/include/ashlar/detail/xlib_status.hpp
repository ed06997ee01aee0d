// Xlib defines Status as a macro for int. A type alias works for Xlib's users, and does not affect
// ashlar::Status. No include guard: Xlib may be included between any two of our headers.
#ifdef Status
#undef Status
using Status = int;
#endif
