#include "io/pipe_rendezvous.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>

#include "common/format.hpp"

namespace hiveless {
namespace {

// Part of the socket's name, so that tools with different protocols exchange plain text.
constexpr int kPipeProtocolVersion = 1;
// A token owns one byte of the lock range for each Announcer.
constexpr off_t kLockBytesPerToken = 2;

struct SocketAddress {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  socklen_t size = offsetof(sockaddr_un, sun_path) + 1;  // a leading zero byte makes the name abstract

  explicit SocketAddress(uint64_t token) {
    size += format_text("hiveless-pipe-{}-{}", kPipeProtocolVersion, token)
                .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }
};

// A message of one byte with space for one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};

  DescriptorMessage() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = CMSG_LEN(sizeof(int));
  }
};

struct flock make_lock(short type, off_t start, off_t size) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size, .l_pid = 0};
}

off_t get_lock_start(uint64_t token) { return static_cast<off_t>(token) * kLockBytesPerToken; }

// Returns the start of any one-byte write lock in the range. A `size` of 0 is unbounded.
std::optional<off_t> find_write_lock(const File& pipe, off_t start, off_t size) {
  struct flock lock = make_lock(F_RDLCK, start, size);
  if (fcntl(pipe.descriptor(), F_GETLK, &lock) != 0 || lock.l_type != F_WRLCK || lock.l_len != 1) return {};
  return lock.l_start;
}

File open_unix_socket(int flags) { return {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "a side channel"}; }

}  // namespace

bool is_pipe(const File& file) {
  struct stat status{};
  return fstat(file.descriptor(), &status) == 0 && S_ISFIFO(status.st_mode);
}

uint64_t get_unread_size(const File& pipe) {
  int size = 0;
  return ioctl(pipe.descriptor(), FIONREAD, &size) == 0 ? size : 0;
}

std::optional<PipeListener> listen_for_reader(const File& pipe) {
  PipeListener listener{open_unix_socket(SOCK_NONBLOCK)};
  for (;;) {
    listener.token = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    const SocketAddress address(listener.token);
    if (bind(listener.socket.descriptor(), address.get(), address.size) == 0) break;
    if (errno != EADDRINUSE) return {};
  }
  if (listen(listener.socket.descriptor(), SOMAXCONN) != 0) return {};
  if (!announce_listener(pipe, listener.token, Announcer::writer)) return {};
  return listener;
}

bool announce_listener(const File& pipe, uint64_t token, Announcer announcer) {
  const struct flock lock = make_lock(F_WRLCK, get_lock_start(token) + std::to_underlying(announcer), 1);
  return fcntl(pipe.descriptor(), F_SETLK, &lock) == 0;
}

void withdraw_listener(const File& pipe, uint64_t token) {
  const struct flock lock = make_lock(F_UNLCK, get_lock_start(token), kLockBytesPerToken);
  fcntl(pipe.descriptor(), F_SETLK, &lock);
}

std::optional<uint64_t> find_announced_token(const File& pipe) {
  std::optional<uint64_t> token;
  while (const auto start = find_write_lock(pipe, token ? get_lock_start(*token + 1) : 0, 0)) {
    token = *start / kLockBytesPerToken;
  }
  return token;
}

std::optional<File> connect_to_writer(const File& pipe) {
  const std::optional<uint64_t> token = find_announced_token(pipe);
  if (!token) return {};
  File socket = open_unix_socket(0);
  const SocketAddress address(*token);
  if (TEMP_FAILURE_RETRY(connect(socket.descriptor(), address.get(), address.size)) != 0) return {};
  // A listener withdraws its lock before it closes, so this rules out a stranger who has bound the name since.
  if (!find_write_lock(pipe, get_lock_start(*token), kLockBytesPerToken)) return {};

  DescriptorMessage message;
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_len = CMSG_LEN(sizeof(int));
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  const int descriptor = pipe.descriptor();
  std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
  if (TEMP_FAILURE_RETRY(sendmsg(socket.descriptor(), &message.header, MSG_NOSIGNAL)) != 1) return {};
  return socket;
}

bool receive_reader_proof(const File& socket, const File& pipe) {
  DescriptorMessage message;
  if (recvmsg(socket.descriptor(), &message.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != 1) return false;
  const cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  if (control == nullptr || control->cmsg_type != SCM_RIGHTS || control->cmsg_len != CMSG_LEN(sizeof(int)))
    return false;
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
  const File proof(descriptor, {});
  const int flags = fcntl(descriptor, F_GETFL);
  const bool is_readable = (flags & O_PATH) == 0 && ((flags & O_ACCMODE) == O_RDONLY || (flags & O_ACCMODE) == O_RDWR);
  struct stat actual{};
  struct stat expected{};
  return is_readable && fstat(descriptor, &actual) == 0 && fstat(pipe.descriptor(), &expected) == 0 &&
         actual.st_dev == expected.st_dev && actual.st_ino == expected.st_ino;
}

bool send_to_socket(const File& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (size < 0) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace hiveless
