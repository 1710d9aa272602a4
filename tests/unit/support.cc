#include "tests/unit/support.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "libmicc/io/error.h"
#include "libmicc/io/file.h"
#include "libmicc/io/launcher.h"

namespace micc {
namespace {

struct LauncherEnvironment : ::testing::Environment {
  void SetUp() override { startLauncher(); }
};

const ::testing::Environment* const kLauncher = ::testing::AddGlobalTestEnvironment(new LauncherEnvironment);

}  // namespace

TestFolder::TestFolder() : path_(std::filesystem::temp_directory_path() / "micc-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw FileError::fromErrno(path_, "cannot create");
}

TestFolder::~TestFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void ffmpeg(const TestFolder& folder, const std::string& arguments) {
  const std::string command = "cd '" + folder.path() + "' && ffmpeg -nostdin -v error -y " + arguments;
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

std::string readFile(const std::string& path) { return Input(path).readAll(); }

void writeFile(const std::string& path, std::string_view bytes) {
  // Replacing, not truncating: ext4 flushes a truncated file to disk when it is closed.
  std::filesystem::remove(path);
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw FileError::fromErrno(path, "cannot write");
}

std::string dataFolder(std::string_view name) {
  const char* root = std::getenv("MICC_DATA");
  const auto folder = std::filesystem::path(root != nullptr ? root : "../shared/data") / name;
  return std::filesystem::is_directory(folder) ? folder.string() : "";
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

void expectAllDamageRefused(const std::string& path, const std::function<void(const std::string&)>& read) {
  ASSERT_EQ(errorOf([&] { read(path); }), "");
  const std::string whole = readFile(path);
  const std::string damaged = path + ".damaged";
  const auto refused = [&](std::string_view bytes) {
    writeFile(damaged, bytes);
    try {
      read(damaged);
    } catch (const FileError& error) {
      return std::string_view(error.what()).starts_with(damaged + ": ") && !error.cause().empty();
    }
    return false;
  };
  for (size_t at = 0; at < whole.size(); ++at) {
    ASSERT_TRUE(refused(std::string_view(whole).substr(0, at))) << "cut to " << at << " bytes";
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    ASSERT_TRUE(refused(changed)) << "byte " << at << " changed";
  }
}

}  // namespace micc
