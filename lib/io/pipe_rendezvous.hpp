// How the two ends of a pipe find and authenticate each other, without a file and without changing the pipe's bytes.
//
// The writer listens on an abstract Unix socket and announces its address by a record lock on the pipe. Only a process
// that has the pipe open for writing can set that lock, so a reader can trust the address. The reader then passes its
// descriptor of the pipe over the socket, which proves that it may read the pipe.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/file.hpp"

namespace hiveless {

// True for anonymous and named pipes.
bool is_pipe(const File& file);

// The number of bytes that have been written to the pipe and not yet read.
uint64_t get_unread_size(const File& pipe);

struct PipeListener {
  File socket;  // non-blocking
  uint64_t token = 0;
};

// Returns nothing if the system lacks the resources or features.
std::optional<PipeListener> listen_for_reader(const File& pipe);

// A process loses its locks when it exits, so a successor announces the same token before its predecessor exits.
enum class Announcer : uint8_t { writer, successor };
bool announce_listener(const File& pipe, uint64_t token, Announcer announcer);
void withdraw_listener(const File& pipe, uint64_t token);

// Returns the most recent token that another process has announced.
std::optional<uint64_t> find_announced_token(const File& pipe);

// Connects to the announced listener, if any, and sends it the proof.
std::optional<File> connect_to_writer(const File& pipe);

// Receives a message from a readable `socket`, and returns whether it holds a descriptor that can read `pipe`.
bool receive_reader_proof(const File& socket, const File& pipe);

// Blocks until all is sent. Returns false if the peer has closed the socket.
bool send_to_socket(const File& socket, std::string_view bytes);

}  // namespace hiveless
