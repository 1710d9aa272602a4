// GIF89a.
#include "libmicc/proof/structure.h"

namespace micc {
namespace {

// The pieces of an extension or a picture, each after its length.
ByteCursor takeGifBlocks(ByteCursor& file) {
  ByteCursor begin = file;
  while (const unsigned size = file.byte()) file.skip(size);
  return begin.take(begin.size() - file.size());
}

void skipGifPalette(ByteCursor& file, unsigned flags) { file.skip(flags & 0x80 ? 6 << (flags & 7) : 0); }

}  // namespace

void walkGif(StructureWalk& walk) {
  constexpr unsigned kFrameControl = 0xf9;
  constexpr unsigned kComment = 0xfe;
  ByteCursor file = walk.file;
  skipGifPalette(file, file.skip(10).take(3).byte());
  for (unsigned kind; (kind = file.byte()) != ';';) {
    if (kind == ',') {
      skipGifPalette(file, file.skip(8).byte());
      takeGifBlocks(file.skip(1));
      continue;
    }
    if (kind != '!') throw MalformedBytes();
    const unsigned label = file.byte();
    ByteCursor blocks = takeGifBlocks(file);
    const bool plain = label == kFrameControl ? blocks.size() == 6
                                              : blocks.size() == 17 && blocks.startsWith("\x0bNETSCAPE2.0");
    if (label == kComment) {
      while (const unsigned size = blocks.byte()) walk.items.addTag("comment", blocks.take(size).text());
    } else if (!plain) {
      walk.items.add(kExtraData, blocks);
    }
  }
  walk.items.addUnlessBlank(file, "extra data at its end");
}

}  // namespace micc
