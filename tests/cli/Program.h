#pragma once

#include "tests/support/ScratchFolder.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

namespace carom::test {

class ProgramTest : public testing::Test {
protected:
    /// Runs it in the folder, and returns its exit status.
    int carom(const std::string& arguments, const std::string& before = "") {
        const int status = std::system(("cd '" + folder / "" + "' && " + before +
                                        " '" CAROM_PROGRAM "' " + arguments + " > out 2> err")
                                           .c_str());
        out = folder.read("out"), err = folder.read("err");
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    ScratchFolder folder;
    std::string out, err;
};

} // namespace carom::test
