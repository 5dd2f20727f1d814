// Redacts passwords in messages, which may quote a database URL as an unexpected argument or a missing file.
#pragma once

#include <string>
#include <string_view>

namespace hiveless {

// Substitutes *** for the password in `scheme://user:password@host` and in `password=...`.
std::string redact_passwords(std::string_view message);

}  // namespace hiveless
