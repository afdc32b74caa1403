#include "base/sha256.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <stdexcept>

namespace nearmiss {
namespace {

EVP_MD_CTX* AsContext(void* context) { return static_cast<EVP_MD_CTX*>(context); }

void RequireHashed(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL could not compute a SHA-256 hash");
}

}  // namespace

Sha256Stream::Sha256Stream()
    : context_(EVP_MD_CTX_new(), [](void* context) { EVP_MD_CTX_free(AsContext(context)); }) {
  RequireHashed(EVP_DigestInit_ex(AsContext(context_.get()), EVP_sha256(), nullptr));
}

void Sha256Stream::Add(std::string_view bytes) {
  if (adding_.valid()) adding_.get();
  RequireHashed(EVP_DigestUpdate(AsContext(context_.get()), bytes.data(), bytes.size()));
}

void Sha256Stream::AddInBackground(std::string_view bytes) {
  constexpr std::size_t kLeastBytesForAThread = 1U << 17U;
  if (bytes.size() < kLeastBytesForAThread) return Add(bytes);
  if (adding_.valid()) adding_.get();
  adding_ = std::async(std::launch::async, [context = context_.get(), copy = std::string(bytes)] {
    RequireHashed(EVP_DigestUpdate(AsContext(context), copy.data(), copy.size()));
  });
}

std::string Sha256Stream::Finish() {
  if (adding_.valid()) adding_.get();
  std::array<unsigned char, 32> digest{};
  RequireHashed(EVP_DigestFinal_ex(AsContext(context_.get()), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace nearmiss
