#include "reports/log/hdf5_file.h"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/transformed.h"

namespace nearmiss {
namespace {

/// The innermost message on HDF5's error stack, or the system's if it names one.
std::string LastError() {
  std::string cause = "unknown HDF5 error";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* out) -> herr_t {
        if (error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
        return 0;
      },
      &cause);
  const std::string marker = "error message = '";
  const std::size_t start = cause.find(marker);
  if (start == std::string::npos) return cause;
  cause.erase(0, start + marker.size());
  return cause.substr(0, cause.find('\''));
}

template <class Status>
Status Check(Status status) {
  if (status < 0) throw std::runtime_error(LastError());
  return status;
}

void Initialise() {
  // The library's exit handler crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// Owns any kind of identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(Check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const {
    return id_;
  }  // NOLINT(google-explicit-constructor): it stands in for one.

  /// Closing a dataset writes its cached chunks, which can fail.
  void Close() { Check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

Handle MakeType(Hdf5File::Type type) {
  if (type != Hdf5File::Type::kOutcome) {
    const std::array natives = {H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_UINT32,
                                H5T_NATIVE_INT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    return Handle(H5Tcopy(natives.at(static_cast<std::size_t>(type))));
  }
  Handle outcome(H5Tenum_create(H5T_NATIVE_UINT8));
  std::uint8_t value = 0;
  for (const char* name :
       {"TRUE_NEGATIVE", "TRUE_POSITIVE", "FALSE_POSITIVE", "FALSE_NEGATIVE", "CHECKER_FAILED"}) {
    Check(H5Tenum_insert(outcome, name, &value));
    ++value;
  }
  return outcome;
}

Handle TextType() {
  Handle type(H5Tcopy(H5T_C_S1));
  Check(H5Tset_size(type, H5T_VARIABLE));
  Check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::vector<const char*> Pointers(const std::vector<std::string>& texts) {
  return Transformed(texts, [](const std::string& text) { return text.c_str(); });
}

Handle ListSpace(hsize_t size) { return Handle(H5Screate_simple(1, &size, nullptr)); }

void WriteAttribute(hid_t owner, const std::string& name, hid_t type, hid_t space,
                    const void* value) {
  if (Check(H5Aexists(owner, name.c_str())) > 0) Check(H5Adelete(owner, name.c_str()));
  const Handle attribute(H5Acreate2(owner, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  Check(H5Awrite(attribute, type, value));
}

void WriteTextAttribute(hid_t owner, const std::string& name, const std::string& text) {
  const char* pointer = text.c_str();
  WriteAttribute(owner, name, TextType(), Handle(H5Screate(H5S_SCALAR)), &pointer);
}

/// The root's attribute, if it is a single value of this class.
std::optional<Handle> OpenScalarAttribute(hid_t file, const std::string& name, H5T_class_t kind) {
  if (Check(H5Aexists(file, name.c_str())) == 0) return std::nullopt;
  Handle attribute(H5Aopen(file, name.c_str(), H5P_DEFAULT));
  if (H5Tget_class(Handle(H5Aget_type(attribute))) != kind ||
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    return std::nullopt;
  }
  return attribute;
}

std::string TakeText(char* text) {
  std::string copy = text != nullptr ? text : "";
  H5free_memory(text);
  return copy;
}

Handle CreateDataset(hid_t file, const std::string& name, hid_t type, hid_t space,
                     hid_t properties) {
  const Handle with_groups(H5Pcreate(H5P_LINK_CREATE));
  Check(H5Pset_create_intermediate_group(with_groups, 1));
  return Handle(H5Dcreate2(file, name.c_str(), type, space, with_groups, properties, H5P_DEFAULT));
}

Handle OpenDataset(hid_t file, const std::string& name) {
  // Without a chunk cache, rows go straight to their place in the file.
  const Handle uncached(H5Pcreate(H5P_DATASET_ACCESS));
  Check(H5Pset_chunk_cache(uncached, 0, 0, 1));
  const hid_t dataset = H5Dopen2(file, name.c_str(), uncached);
  if (dataset < 0) throw std::runtime_error(name + ": " + LastError());
  return Handle(dataset);
}

using Dimensions = std::array<hsize_t, 2>;

Dimensions DimensionsOf(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_ndims(space) > 2)
    throw std::runtime_error("a dataset has too many dimensions");
  Dimensions dimensions = {1, 1};
  Check(H5Sget_simple_extent_dims(space, dimensions.data(), nullptr));
  return dimensions;
}

/// The dataset's space with some rows selected, and a space for them in memory.
std::pair<Handle, Handle> SelectRows(hid_t dataset, hsize_t first, hsize_t count) {
  Handle space(H5Dget_space(dataset));
  const Dimensions start = {first, 0};
  const Dimensions size = {count, DimensionsOf(dataset)[1]};
  Check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr));
  Handle memory(H5Screate_simple(H5Sget_simple_extent_ndims(space), size.data(), nullptr));
  return {std::move(space), std::move(memory)};
}

Handle WithoutLocking() {
  // Locks fail on some network file systems, and a log is only ever written under another name.
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  Check(H5Pset_file_locking(access, false, true));
  return access;
}

std::string_view BytesOf(const void* values, std::size_t count, hid_t type) {
  return {static_cast<const char*>(values), count * H5Tget_size(type)};
}

/// As NumPy's kind and size, such as "f8".
std::string TypeCode(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_STRING) return "text";
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
    throw std::runtime_error("it holds neither numbers nor text");
  const char* whole = kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2 ? "i" : "u";
  return fmt::format("{}{}", kind == H5T_FLOAT ? "f" : whole, H5Tget_size(type));
}

void HashNumbers(hid_t dataset, hid_t type, const std::function<void()>& on_block,
                 Sha256Stream& hash) {
  constexpr hsize_t kValuesInABlock = 1U << 17U;
  const auto [rows, columns] = DimensionsOf(dataset);
  if (columns == 0) return;
  const hsize_t step = std::max<hsize_t>(kValuesInABlock / columns, 1);
  std::string block;
  for (hsize_t first = 0; first < rows; first += step) {
    if (on_block) on_block();
    const hsize_t count = std::min(step, rows - first);
    block.resize(count * columns * H5Tget_size(type));
    const auto [space, memory] = SelectRows(dataset, first, count);
    Check(H5Dread(dataset, type, memory, space, H5P_DEFAULT, block.data()));
    hash.Add(block);
  }
}

}  // namespace

Hdf5File Hdf5File::Create(const std::filesystem::path& path) {
  Initialise();
  const Handle access = WithoutLocking();
  return Hdf5File(Check(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access)));
}

Hdf5File Hdf5File::CreateInMemory() {
  constexpr std::size_t kGrowth = 1U << 20U;
  Initialise();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  Check(H5Pset_fapl_core(access, kGrowth, false));
  // The driver first looks for a file of that name, and none can be under /dev/null.
  return Hdf5File(Check(H5Fcreate("/dev/null/log", H5F_ACC_EXCL, H5P_DEFAULT, access)));
}

Hdf5File Hdf5File::Open(const std::filesystem::path& path) {
  Initialise();
  const Handle access = WithoutLocking();
  return Hdf5File(Check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
}

bool Hdf5File::HasSignature(const std::filesystem::path& path) {
  Initialise();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Hdf5File::Hdf5File(Hdf5File&& other) noexcept
    : id_(std::exchange(other.id_, H5I_INVALID_HID)),
      group_(std::move(other.group_)),
      written_(std::move(other.written_)) {}

Hdf5File::~Hdf5File() {
  if (id_ >= 0) H5Fclose(id_);
}

void Hdf5File::Close() { Check(H5Fclose(std::exchange(id_, H5I_INVALID_HID))); }

Hdf5File Hdf5File::Under(const std::string& group) const {
  Check(H5Iinc_ref(id_));
  Hdf5File view(id_);
  view.group_ = group_ + group;
  view.written_ = written_;
  return view;
}

bool Hdf5File::Has(const std::string& dataset) const {
  // It fails, and does not say no, if a group on the way is missing.
  return H5Lexists(id_, (group_ + dataset).c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Hdf5File::Datasets() const {
  std::vector<std::string> paths;
  const auto add = [](hid_t /*root*/, const char* name, const H5L_info_t* /*link*/, void* out) {
    static_cast<std::vector<std::string>*>(out)->push_back(std::string("/") + name);
    return herr_t{0};
  };
  Check(H5Lvisit(id_, H5_INDEX_NAME, H5_ITER_INC, add, &paths));
  std::erase_if(paths, [&](const std::string& path) {
    return H5Iget_type(Handle(H5Oopen(id_, path.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return paths;
}

std::vector<std::string> Hdf5File::Attributes() const {
  std::vector<std::string> names;
  const auto add = [](hid_t /*root*/, const char* name, const H5A_info_t* /*info*/, void* out) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return herr_t{0};
  };
  Check(H5Aiterate2(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

void Hdf5File::SetAttribute(const std::string& name, const std::string& text) {
  WriteTextAttribute(id_, name, text);
}

void Hdf5File::SetAttribute(const std::string& name, std::int64_t number) {
  WriteAttribute(id_, name, H5T_NATIVE_INT64, Handle(H5Screate(H5S_SCALAR)), &number);
}

std::optional<std::string> Hdf5File::TextAttribute(const std::string& name) const {
  const std::optional<Handle> attribute = OpenScalarAttribute(id_, name, H5T_STRING);
  if (!attribute) return std::nullopt;
  const Handle type(H5Aget_type(*attribute));
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    Check(H5Aread(*attribute, type, &text));
    return TakeText(text);
  }
  std::string text(H5Tget_size(type), '\0');
  Check(H5Aread(*attribute, type, text.data()));
  return text.substr(0, text.find('\0'));
}

std::optional<std::int64_t> Hdf5File::NumberAttribute(const std::string& name) const {
  const std::optional<Handle> attribute = OpenScalarAttribute(id_, name, H5T_INTEGER);
  if (!attribute) return std::nullopt;
  std::int64_t number = 0;
  Check(H5Aread(*attribute, H5T_NATIVE_INT64, &number));
  return number;
}

void Hdf5File::WriteRaw(const std::string& dataset, Type type, const void* values,
                        std::size_t count, const DatasetLayout& layout) {
  const int rank = layout.columns == 0 ? 1 : 2;
  const hsize_t columns = std::max<hsize_t>(layout.columns, 1);
  const Dimensions size = {count / columns, columns};
  const Dimensions most = {layout.chunk_rows > 0 ? H5S_UNLIMITED : size[0], columns};
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  Check(H5Pset_obj_track_times(properties, false));
  if (layout.chunk_rows > 0) {
    Check(H5Pset_chunk(properties, rank, Dimensions{layout.chunk_rows, columns}.data()));
    Check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  }
  const Handle stored = MakeType(type);
  Handle created =
      CreateDataset(id_, group_ + dataset, stored,
                    Handle(H5Screate_simple(rank, size.data(), most.data())), properties);
  if (count > 0) Check(H5Dwrite(created, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  (*written_)[group_ + dataset].Add(BytesOf(values, count, stored));
  if (!layout.unit.empty()) WriteTextAttribute(created, "unit", layout.unit);
  created.Close();
}

void Hdf5File::WriteTexts(const std::string& dataset, const std::vector<std::string>& texts) {
  const Handle type = TextType();
  Handle created = CreateDataset(id_, group_ + dataset, type, ListSpace(texts.size()), H5P_DEFAULT);
  if (!texts.empty())
    Check(H5Dwrite(created, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, Pointers(texts).data()));
  created.Close();
}

void Hdf5File::AppendRaw(const std::string& dataset, Type type, const void* values,
                         std::size_t count) {
  if (count == 0) return;
  Handle opened = OpenDataset(id_, group_ + dataset);
  const auto [rows, columns] = DimensionsOf(opened);
  Check(H5Dset_extent(opened, Dimensions{rows + count / columns, columns}.data()));
  const auto [space, memory] = SelectRows(opened, rows, count / columns);
  const Handle stored = MakeType(type);
  Check(H5Dwrite(opened, stored, memory, space, H5P_DEFAULT, values));
  written_->at(group_ + dataset).AddInBackground(BytesOf(values, count, stored));
  opened.Close();
}

void Hdf5File::ReadRaw(const std::string& dataset, Type type, std::size_t first, std::size_t count,
                       void* values) const {
  if (count == 0) return;
  const Handle opened = OpenDataset(id_, group_ + dataset);
  const auto [space, memory] = SelectRows(opened, first, count);
  Check(H5Dread(opened, MakeType(type), memory, space, H5P_DEFAULT, values));
}

std::array<std::size_t, 2> Hdf5File::Extent(const std::string& dataset) const {
  const auto [rows, columns] = DimensionsOf(OpenDataset(id_, group_ + dataset));
  return {rows, columns};
}

std::size_t Hdf5File::Rows(const std::string& dataset) const { return Extent(dataset)[0]; }

std::string Hdf5File::ReadText(const std::string& dataset, std::size_t row) const {
  const Handle opened = OpenDataset(id_, group_ + dataset);
  if (DimensionsOf(opened)[1] != 1) throw std::runtime_error(dataset + " is no list of texts");
  const auto [space, memory] = SelectRows(opened, row, 1);
  char* text = nullptr;
  Check(H5Dread(opened, TextType(), memory, space, H5P_DEFAULT, &text));
  return TakeText(text);
}

std::vector<std::string> Hdf5File::ReadTexts(const std::string& dataset) const {
  const Handle opened = OpenDataset(id_, group_ + dataset);
  const auto [rows, columns] = DimensionsOf(opened);
  std::vector<char*> pointers(rows * columns);
  if (pointers.empty()) return {};
  Check(H5Dread(opened, TextType(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  return Transformed(pointers, TakeText);
}

std::string Hdf5File::Sha256Of(const std::string& dataset,
                               const std::function<void()>& on_block) const {
  const Handle opened = OpenDataset(id_, group_ + dataset);
  const Handle type(H5Tget_native_type(Handle(H5Dget_type(opened)), H5T_DIR_ASCEND));
  const std::string code = TypeCode(type);
  auto written = written_->extract(group_ + dataset);
  Sha256Stream hash = written ? std::move(written.mapped()) : Sha256Stream();
  if (code == "text") {
    for (const std::string& text : ReadTexts(dataset)) hash.Add({text.c_str(), text.size() + 1});
  } else if (!written) {
    HashNumbers(opened, type, on_block, hash);
  }
  const auto [rows, columns] = DimensionsOf(opened);
  hash.Add(fmt::format("{} {} {}", code, rows, columns));
  return hash.Finish();
}

}  // namespace nearmiss
