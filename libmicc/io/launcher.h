// Starting processes from a program that has threads, locks or a GPU, none of which survives fork().
// The launcher is a copy of the program from before it had any of these, and forks on its behalf. Running the
// program anew would serve too, but loading FFmpeg's libraries takes as long as a short query does.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "libmicc/io/file.h"

namespace micc {

// Call it once from the main thread, before any other thread starts. Launched processes have the folder,
// environment, open files and global variables of this moment.
void startLauncher();

// It ends with this object, or with the program. Any thread may make one.
class LaunchedProcess {
 public:
  using Main = void (*)(FileHandle socket, FileHandle file);

  // Runs main(the other end of socket(), a copy of `file`).
  LaunchedProcess(Main main, const FileHandle& file);
  LaunchedProcess(const LaunchedProcess&) = delete;
  LaunchedProcess& operator=(const LaunchedProcess&) = delete;
  ~LaunchedProcess() { end(); }

  int socket() const { return socket_.get(); }
  pid_t pid() const { return pid_; }

  void kill() const;
  // Kills it, unless it has ended, and returns the signal that ended it, or 0.
  int end();

 private:
  FileHandle socket_;
  pid_t pid_ = 0;
};

// Bytes that a process occupies, less those that are mapped from files; 0 if it is gone.
int64_t anonymousMemory(pid_t pid);
// From files, since it started.
int64_t bytesRead(pid_t pid);

}  // namespace micc
