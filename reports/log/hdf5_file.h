#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/sha256.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// How a dataset is laid out. With no columns it is a plain list.
struct DatasetLayout {
  std::size_t columns = 0;
  std::string unit = {};
  std::size_t chunk_rows = 0;  ///< If not 0, rows can be appended.
};

/// The little of HDF5 that the log needs. Every failure throws std::runtime_error with HDF5's own
/// cause. One thread at a time may use the library.
class Hdf5File {
 public:
  enum class Type { kByte, kInt32, kUnsigned32, kInt64, kFloat, kDouble, kOutcome };

  /// Fails if the file exists. HDF5's truncating mode can empty a file that it then fails to open.
  [[nodiscard]] static Hdf5File Create(const std::filesystem::path& path);
  [[nodiscard]] static Hdf5File CreateInMemory();
  [[nodiscard]] static Hdf5File Open(const std::filesystem::path& path);
  [[nodiscard]] static bool HasSignature(const std::filesystem::path& path);

  Hdf5File(Hdf5File&& other) noexcept;
  Hdf5File& operator=(Hdf5File&&) = delete;
  ~Hdf5File();
  /// Unlike the destructor, this reports a failure to write.
  void Close();

  /// The same file, with `group` put before each dataset's name.
  [[nodiscard]] Hdf5File Under(const std::string& group) const;
  [[nodiscard]] bool Has(const std::string& dataset) const;

  /// Of the whole file: the paths of all its datasets, and the names of the root's attributes.
  [[nodiscard]] std::vector<std::string> Datasets() const;
  [[nodiscard]] std::vector<std::string> Attributes() const;

  void SetAttribute(const std::string& name, const std::string& text);
  void SetAttribute(const std::string& name, std::int64_t number);
  /// Empty if the root has no such attribute of that type.
  [[nodiscard]] std::optional<std::string> TextAttribute(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> NumberAttribute(const std::string& name) const;

  template <class T>
  void Write(const std::string& dataset, const std::vector<T>& values,
             const DatasetLayout& layout = {}) {
    WriteRaw(dataset, TypeOf<T>(), values.data(), values.size(), layout);
  }
  void WriteTexts(const std::string& dataset, const std::vector<std::string>& texts);

  template <class T>
  void Append(const std::string& dataset, const std::vector<T>& values) {
    AppendRaw(dataset, TypeOf<T>(), values.data(), values.size());
  }

  [[nodiscard]] std::size_t Rows(const std::string& dataset) const;
  /// The values of up to `count` rows from `first`.
  template <class T>
  [[nodiscard]] std::vector<T> Read(const std::string& dataset, std::size_t first = 0,
                                    std::size_t count = SIZE_MAX) const {
    const auto [rows, columns] = Extent(dataset);
    count = first < rows ? std::min(count, rows - first) : 0;
    std::vector<T> values(count * columns);
    ReadRaw(dataset, TypeOf<T>(), first, count, values.data());
    return values;
  }
  [[nodiscard]] std::string ReadText(const std::string& dataset, std::size_t row = 0) const;
  [[nodiscard]] std::vector<std::string> ReadTexts(const std::string& dataset) const;

  /// Of its values, type and shape, however they are stored. Numbers were hashed as they were
  /// written, so a new file is not read again; call this once for each, after the last Append.
  /// `on_block` may be empty.
  [[nodiscard]] std::string Sha256Of(const std::string& dataset,
                                     const std::function<void()>& on_block) const;

 private:
  explicit Hdf5File(std::int64_t id) : id_(id) {}

  template <class T>
  static constexpr Type TypeOf() {
    if constexpr (std::is_same_v<T, std::uint8_t>) return Type::kByte;
    if constexpr (std::is_same_v<T, std::int32_t>) return Type::kInt32;
    if constexpr (std::is_same_v<T, std::uint32_t>) return Type::kUnsigned32;
    if constexpr (std::is_same_v<T, std::int64_t>) return Type::kInt64;
    if constexpr (std::is_same_v<T, float>) return Type::kFloat;
    if constexpr (std::is_same_v<T, double>) return Type::kDouble;
    if constexpr (std::is_same_v<T, Outcome>) return Type::kOutcome;
  }

  void WriteRaw(const std::string& dataset, Type type, const void* values, std::size_t count,
                const DatasetLayout& layout);
  void AppendRaw(const std::string& dataset, Type type, const void* values, std::size_t count);
  void ReadRaw(const std::string& dataset, Type type, std::size_t first, std::size_t count,
               void* values) const;
  [[nodiscard]] std::array<std::size_t, 2> Extent(const std::string& dataset) const;

  std::int64_t id_;
  std::string group_;
  /// By path. Views share it.
  std::shared_ptr<std::map<std::string, Sha256Stream>> written_ =
      std::make_shared<std::map<std::string, Sha256Stream>>();
};

}  // namespace nearmiss
