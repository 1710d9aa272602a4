#include "libmicc/exchange/matrix_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>

#include "libmicc/features/feature_settings.h"
#include "libmicc/io/error.h"

namespace micc {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;
// An Oxford row starts with x, y, and a, b and c of the ellipse a dx^2 + 2 b dx dy + c dy^2 = 1.
constexpr size_t kOxfordRegionValues = 5;
// Far beyond any picture, and small enough for a float and an int.
constexpr double kFarthestPixel = 1e6;

template <typename Number>
double loadNumber(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return static_cast<double>(number);
}

double loadHalfFloat(const char* bytes) {
  const int bits = static_cast<int>(loadNumber<uint16_t>(bytes));
  const int exponent = bits >> 10 & 31;
  if (exponent == 31) return std::numeric_limits<double>::infinity();
  const double size = std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

struct NumberType {
  std::string_view name;  // as NumPy spells it: the kind and the width
  double (*load)(const char*);
};

constexpr std::array<NumberType, 11> kNumberTypes = {{{"u1", loadNumber<uint8_t>},
                                                      {"u2", loadNumber<uint16_t>},
                                                      {"u4", loadNumber<uint32_t>},
                                                      {"u8", loadNumber<uint64_t>},
                                                      {"i1", loadNumber<int8_t>},
                                                      {"i2", loadNumber<int16_t>},
                                                      {"i4", loadNumber<int32_t>},
                                                      {"i8", loadNumber<int64_t>},
                                                      {"f2", loadHalfFloat},
                                                      {"f4", loadNumber<float>},
                                                      {"f8", loadNumber<double>}}};

// What stands between `open` and `close` after `key` in the dictionary that heads a .npy file.
std::string_view npyField(std::string_view header, std::string_view key, char open, char close) {
  const size_t colon = header.find(':', header.find(key));
  const size_t begin = header.find(open, colon);
  if (begin == std::string_view::npos) return {};
  return header.substr(begin + 1, header.find(close, begin + 1) - begin - 1);
}

// Takes the next number off the front of `text`. nullopt leaves `text` at what is no number, or empty.
std::optional<double> takeNumber(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(separators)));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  double number = 0;
  const auto [end, error] =
      std::from_chars(word.data() + word.starts_with('+'), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  text.remove_prefix(word.size());
  return number;
}

// The format has no orientation, so the keypoint's y axis points straight down.
std::optional<Keypoint> keypointOfRegion(std::span<const double> region) {
  const double a = region[2];
  const double b = region[3];
  const double c = region[4];
  const double a11 = std::sqrt(c / (a * c - b * b));
  const std::array values = {region[0], region[1], a11, -a11 * b / c, 1 / std::sqrt(c)};
  if (!std::ranges::all_of(values, [](double value) { return std::abs(value) < kFarthestPixel; }))
    return std::nullopt;
  const auto at = [&](size_t index) { return static_cast<float>(values[index]); };
  return Keypoint{at(0), at(1), at(2), 0, at(3), at(4)};
}

std::string regionOfKeypoint(const Keypoint& point) {
  const float area = point.a11 * point.a22 - point.a12 * point.a21;
  const float factor = 1 / (area * area);
  return fmt::format("{} {} {} {} {}", point.x, point.y,
                     (point.a21 * point.a21 + point.a22 * point.a22) * factor,
                     -(point.a11 * point.a21 + point.a12 * point.a22) * factor,
                     (point.a11 * point.a11 + point.a12 * point.a12) * factor);
}

std::string npyHeader(size_t rows, size_t dimension) {
  const std::string start = std::string(kNpyMagic) + '\1' + '\0';
  std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, dimension);
  while ((start.size() + sizeof(uint16_t) + fields.size() + 1) % kNpyAlignment != 0) fields += ' ';
  fields += '\n';
  const std::array length = {static_cast<uint16_t>(fields.size())};
  return start + std::string(asBytes(length)) + fields;
}

}  // namespace

MatrixReader::MatrixReader(const std::string& path, std::optional<MatrixFormat> format) : file_(path) {
  if (file_.bytes().empty()) fail("empty");
  switch (format ? *format : guessFormat()) {
    case MatrixFormat::kFvecs:
      openVecs(loadNumber<float>, sizeof(float));
      break;
    case MatrixFormat::kBvecs:
      openVecs(loadNumber<uint8_t>, 1);
      break;
    case MatrixFormat::kNpy:
      openNpy();
      break;
    case MatrixFormat::kOxford:
      openOxford();
      break;
  }
}

MatrixFormat MatrixReader::guessFormat() const {
  const std::string_view start = file_.bytes().substr(0, kNpyMagic.size());
  if (start == kNpyMagic) return MatrixFormat::kNpy;
  if (name().ends_with(".fvecs")) return MatrixFormat::kFvecs;
  if (name().ends_with(".bvecs")) return MatrixFormat::kBvecs;
  if (start.find_first_not_of("0123456789. \t\r\n") == std::string_view::npos) return MatrixFormat::kOxford;
  fail("neither .npy nor Oxford text, and not named .fvecs or .bvecs; --from gives the format");
}

void MatrixReader::setDimension(double dimension) {
  if (!(dimension >= 1 && dimension <= kLargestDimension) || dimension != std::floor(dimension)) {
    fail(fmt::format("it claims {} dimensions, but 1 to {} are possible", dimension, kLargestDimension));
  }
  dimension_ = static_cast<size_t>(dimension);
  row_.resize(dimension_);
}

void MatrixReader::openVecs(double (*load)(const char*), size_t width) {
  const std::string_view bytes = file_.bytes();
  if (bytes.size() < sizeof(int32_t)) fail("truncated");
  setDimension(loadNumber<int32_t>(bytes.data()));
  row_stride_ = sizeof(int32_t) + dimension_ * width;
  if (bytes.size() % row_stride_ != 0) {
    fail(fmt::format("truncated, or of another format: it is not whole rows of {} values", dimension_));
  }
  rows_ = bytes.size() / row_stride_;
  first_ = bytes.data() + sizeof(int32_t);
  column_stride_ = width;
  load_ = load;
  counted_rows_ = true;
}

void MatrixReader::openNpy() {
  std::string_view bytes = file_.bytes();
  constexpr size_t kLengthAt = kNpyMagic.size() + 2;
  if (!bytes.starts_with(kNpyMagic)) fail("not a .npy file");
  if (bytes.size() < kLengthAt + sizeof(uint32_t)) fail("truncated");
  const bool first_version = bytes[kNpyMagic.size()] == 1;
  const auto length =
      static_cast<size_t>((first_version ? loadNumber<uint16_t> : loadNumber<uint32_t>)(&bytes[kLengthAt]));
  bytes.remove_prefix(kLengthAt + (first_version ? sizeof(uint16_t) : sizeof(uint32_t)));
  if (bytes.size() < length) fail("truncated");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);

  const std::string_view type = npyField(header, "descr", '\'', '\'');
  const auto known = std::ranges::find(kNumberTypes, type.substr(!type.empty()), &NumberType::name);
  if (known == kNumberTypes.end()) fail(fmt::format("it holds '{}', not integers or floats", type));
  const size_t width = type.back() - '0';
  load_ = known->load;
  swapped_width_ = type.front() == '>' ? width : 0;

  std::string_view shape = npyField(header, "shape", '(', ')');
  const std::optional<double> rows = takeNumber(shape, ", L");
  const std::optional<double> columns = takeNumber(shape, ", L");
  if (!rows || !columns || takeNumber(shape, ", L"))
    fail("the array must have two axes, with a row for each vector");
  setDimension(*columns);
  rows_ = bytes.size() / (dimension_ * width);
  if (static_cast<double>(rows_) != *rows || rows_ * dimension_ * width != bytes.size()) {
    fail("truncated or corrupt: its size does not fit its shape");
  }
  const bool by_columns = npyField(header, "fortran_order", ':', ',').find("True") != std::string_view::npos;
  first_ = bytes.data();
  row_stride_ = by_columns ? width : dimension_ * width;
  column_stride_ = by_columns ? rows_ * width : width;
}

void MatrixReader::openOxford() {
  std::string_view text = file_.bytes();
  const auto next = [&] {
    const std::optional<double> number = takeNumber(text, " \t\r\n");
    if (number) return *number;
    if (text.empty()) fail("truncated: it holds fewer numbers than its first two lines say");
    const auto line = std::count(file_.bytes().data(), text.data(), '\n') + 1;
    fail(fmt::format("line {} holds something other than numbers", line));
  };
  const double dimension = next();
  if (dimension <= 1) fail("it holds regions without descriptors");
  setDimension(dimension);
  for (const double count = next(); static_cast<double>(rows_) < count; ++rows_) {
    std::array<double, kOxfordRegionValues> region;
    std::ranges::generate(region, next);
    const std::optional<Keypoint> keypoint = keypointOfRegion(region);
    if (!keypoint) fail(fmt::format("row {} does not start with an ellipse", rows_ + 1));
    keypoints_.push_back(*keypoint);
    std::generate_n(std::back_inserter(parsed_), dimension_, next);
  }
  if (text.find_first_not_of(" \t\r\n") != std::string_view::npos)
    fail("it holds more than its first two lines say");
  first_ = asBytes(parsed_).data();
  column_stride_ = sizeof(double);
  row_stride_ = dimension_ * sizeof(double);
  load_ = loadNumber<double>;
}

std::span<const double> MatrixReader::row(size_t index) {
  const char* at = first_ + index * row_stride_;
  if (counted_rows_ && loadNumber<int32_t>(at - sizeof(int32_t)) != static_cast<double>(dimension_)) {
    fail(fmt::format("row {} has another length than the first", index + 1));
  }
  for (size_t column = 0; column < dimension_; ++column) {
    const char* bytes = at + column * column_stride_;
    std::array<char, sizeof(double)> swapped;
    std::reverse_copy(bytes, bytes + swapped_width_, swapped.begin());
    row_[column] = load_(swapped_width_ ? swapped.data() : bytes);
    if (!(std::abs(row_[column]) <= std::numeric_limits<float>::max())) {
      fail(fmt::format("row {} holds a value that is not a finite float", index + 1));
    }
  }
  return row_;
}

void MatrixReader::fail(std::string cause) const { throw FileError(name(), std::move(cause)); }

MatrixWriter::MatrixWriter(Output& output, MatrixFormat format, size_t dimension, ByteScale scale)
    : output_(output), format_(format), dimension_(dimension), scale_(scale) {
  if (format != MatrixFormat::kOxford && output.isTerminal()) {
    throw UsageError("will not write binary data to a terminal; use -o FILE or a pipe");
  }
  if (format == MatrixFormat::kNpy || format == MatrixFormat::kOxford)
    held_output_.emplace(held_.emplace().path());
}

void MatrixWriter::write(std::span<const uint8_t> rows, std::span<const Keypoint> keypoints) {
  Output& out = held_output_ ? *held_output_ : output_;
  std::vector<float> values(dimension_);
  for (size_t index = 0; index < rows.size() / dimension_; ++index, ++count_) {
    const std::span<const uint8_t> row = rows.subspan(index * dimension_, dimension_);
    std::ranges::transform(row, values.begin(),
                           [&](uint8_t byte) { return static_cast<float>(scale_.valueOf(byte)); });
    if (format_ == MatrixFormat::kOxford) {
      std::string line = regionOfKeypoint(keypoints.empty() ? Keypoint{} : keypoints[index]);
      for (const float value : values) fmt::format_to(std::back_inserter(line), " {}", value);
      out.write(line + '\n');
      continue;
    }
    if (format_ != MatrixFormat::kNpy) out.write(asBytes(std::array{static_cast<int32_t>(dimension_)}));
    out.write(format_ == MatrixFormat::kBvecs ? asBytes(row) : asBytes(values));
  }
}

void MatrixWriter::finish() {
  if (!held_ || !held_output_) return;
  held_output_->commit();
  output_.write(format_ == MatrixFormat::kNpy ? npyHeader(count_, dimension_)
                                              : fmt::format("{}\n{}\n", dimension_, count_));
  Input rows(held_->path());
  std::string part(size_t{1} << 20, '\0');
  while (const size_t size = rows.read(part)) output_.write({part.data(), size});
}

}  // namespace micc
