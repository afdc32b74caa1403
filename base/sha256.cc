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
  RequireHashed(EVP_DigestUpdate(AsContext(context_.get()), bytes.data(), bytes.size()));
}

std::string Sha256Stream::Finish() {
  std::array<unsigned char, 32> digest{};
  RequireHashed(EVP_DigestFinal_ex(AsContext(context_.get()), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace nearmiss
