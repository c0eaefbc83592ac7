#pragma once

#include <Python.h>
#include <unistd.h>

namespace kukri::python {

/// Releases the GIL while it lives.
class Unlocked {
public:
    Unlocked() : state_(PyEval_SaveThread()) {}
    ~Unlocked()
    {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            // Python ends a daemon thread by unwinding it, which from a destructor would abort the process.
            while (true) pause();
        }
    }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;

private:
    PyThreadState* state_;
};

} // namespace kukri::python
