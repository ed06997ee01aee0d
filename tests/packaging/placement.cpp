#include <ashlar/buddy.hpp>
#include <ashlar/tlsf.hpp>

bool can_fill_span(ashlar::Placement&& placement) {
    return placement.add_span(1024) && placement.allocate({512}) && placement.allocate({512}) &&
           !placement.allocate({1});
}

int main() { return can_fill_span(ashlar::Tlsf()) && can_fill_span(ashlar::Buddy()) ? 0 : 1; }
