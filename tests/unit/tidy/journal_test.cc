#include "libmicc/tidy/journal.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/unit/support.h"

namespace micc {
namespace {

TidyStep randomStep(std::mt19937_64& random) {
  constexpr std::string_view kLetters("\t\n\r\\tn?\xff\0", 9);
  const auto text = [&] {
    std::string bytes(random() % 4, ' ');
    for (char& letter : bytes) letter = kLetters[random() % kLetters.size()];
    return bytes;
  };
  const auto number = [&] { return static_cast<int64_t>(random()); };
  TidyStep step{random() % 2 ? TidyAction::kMove : TidyAction::kLink, {}, text(), text(), text(), number()};
  do {
    RecordedFile file{"/" + text(), {random(), random()}, {number(), number(), number(), number(), number()}};
    while (random() % 2) file.traits.attributes["user." + text()] = text();
    step.files.push_back(file);
  } while (random() % 2);
  return step;
}

bool isSameStep(const TidyStep& one, const TidyStep& other) {
  const auto isSameFile = [](const RecordedFile& a, const RecordedFile& b) {
    return a.path == b.path && a.hash == b.hash && a.traits.sameAs(b.traits) &&
           a.traits.accessed_ns == b.traits.accessed_ns;
  };
  return one.action == other.action && one.kept == other.kept && one.library == other.library &&
         one.mount_point == other.mount_point && one.folder_mode == other.folder_mode &&
         one.state == other.state && std::ranges::equal(one.files, other.files, isSameFile);
}

TEST(Journal, AnyStepComesBackAndACutCostsOnlyTheLast) {
  const TestFolder folder;
  std::mt19937_64 random(1);
  std::vector<TidyStep> steps;
  {
    Journal journal(folder / "journal", true);
    for (int count = 0; count < 20; ++count) {
      const size_t number = journal.begin(randomStep(random));
      if (count % 2) journal.mark(number, StepState::kDone);
    }
    steps = journal.steps();
  }
  EXPECT_TRUE(std::ranges::equal(Journal(folder / "journal", false).steps(), steps, isSameStep));

  const std::string bytes = readFile(folder / "journal");
  writeFile(folder / "journal", bytes.substr(0, bytes.size() - 1));
  steps.back() = {.files = {{"/short"}}};
  Journal(folder / "journal", true).begin(steps.back());
  EXPECT_TRUE(std::ranges::equal(Journal(folder / "journal", false).steps(), steps, isSameStep));
}

}  // namespace
}  // namespace micc
