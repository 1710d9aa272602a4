#include "libmicc/tidy/library_news.h"

#include "libmicc/library/digest.h"
#include "libmicc/library/selection.h"

namespace micc {
namespace {

void reportLink(const TidyStep& step, Catalogue& catalogue) {
  const std::optional<NameRow> own = catalogue.name(step.path());
  std::optional<NameRow> kept = catalogue.name(step.kept);
  const std::optional<FileStamp> now = stampOf(step.path());
  if (!own || !kept || !now || own->content != kept->content) return;
  if (now == stampOf(step.kept) && now->sameSizeAndTime(kept->stamp)) {
    kept->path = step.path();
    kept->stamp = *now;
    catalogue.putName(*kept);
  } else if (now->sameSizeAndTime(own->stamp)) {
    // A reflink looks like any other copy, and would be offered again.
    catalogue.setChosen(asFoundOnDisk(*own), true);
  }
}

void reportMove(const TidyStep& step, Catalogue& catalogue) {
  for (const RecordedFile& file : step.files) {
    if (isMissing(file.path)) catalogue.dropName(file.path);
  }
}

}  // namespace

void recordChoice(const GroupRow& row, const Decisions& decisions, const Vetter& vetter,
                  Catalogue& catalogue) {
  const NameRow name = vetter.indexedName(row.path);
  if (row.choice == UserChoice::kKeep) return catalogue.setChosen(asFoundOnDisk(name), true);
  // Not of the files that go: they would then count as disputed, and stay.
  decisions.visitKeptBeside(row, [&](const std::string& other) {
    catalogue.ignore(row.path, vetter.indexedName(other).path);
    return false;
  });
}

void reportStepsDone(Journal& journal, LibraryWriter& writer) {
  const std::string library = libraryPath(writer.folder().path);
  std::vector<size_t> reported;
  for (size_t number = 0; number < journal.steps().size(); ++number) {
    const TidyStep& step = journal.steps()[number];
    if (step.state != StepState::kDone || step.library != library) continue;
    (step.action == TidyAction::kMove ? reportMove : reportLink)(step, writer.catalogue());
    reported.push_back(number);
  }
  writer.commit();
  for (const size_t number : reported) journal.mark(number, StepState::kReported);
  journal.sync();
}

bool reportStepPutBack(const TidyStep& step, Catalogue& catalogue) {
  const RecordedFile& file = step.files[0];
  const DigestReader reader(file.path);
  if (reader.stamp().modified_ns != file.traits.modified_ns) return false;
  const std::optional<ContentId> content =
      catalogue.findContent(reader.stamp().size, {reader.sample(), file.hash});
  if (!content) return false;
  const ContentRow stored = catalogue.content(*content).value_or(ContentRow());
  const NameRow name{file.path, reader.stamp(), *content, stored.status, Retry::kNever, stored.cause};
  catalogue.putName(name);
  if (step.action == TidyAction::kLink) catalogue.setChosen(asFoundOnDisk(name), false);
  return true;
}

}  // namespace micc
