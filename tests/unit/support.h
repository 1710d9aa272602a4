// Helpers for the library's tests.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace micc {

// A folder that is removed, with its content, when the test ends.
class TestFolder {
 public:
  TestFolder();
  TestFolder(const TestFolder&) = delete;
  TestFolder& operator=(const TestFolder&) = delete;
  ~TestFolder();

  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Runs ffmpeg within `folder`. One run can write many files, and starting it is most of the cost.
void ffmpeg(const TestFolder& folder, const std::string& arguments);

std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view bytes);

// The path of a folder of real data under $MICC_DATA or ../shared/data; empty if it is absent.
std::string dataFolder(std::string_view name);

// The message of the exception that `action` throws; empty if it throws none.
std::string errorOf(const std::function<void()>& action);

// `read` must accept the file at `path`, and refuse it with a FileError that names the file when it is cut
// at any point or has any one byte changed.
void expectAllDamageRefused(const std::string& path, const std::function<void(const std::string&)>& read);

}  // namespace micc
