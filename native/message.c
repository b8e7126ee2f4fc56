/* A message is a list of fields, each a 64-bit length and that many bytes; src/capture/channel.ts reads it.
 * Each has a connection of its own, so threads and child processes need no lock. */
#include "layer.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t END_OF_MESSAGE = UINT64_MAX;

static void hang_up(struct message *message) {
    if (message->link != NO_CONNECTION) close_connection(message->link);
    message->link = NO_CONNECTION;
}

static void send_all(struct message *message, const char *bytes, size_t size) {
    while (size > 0 && message->link != NO_CONNECTION) {
        size_t sent = send_some(message->link, bytes, size);
        if (sent == 0) hang_up(message);
        bytes += sent;
        size -= sent;
    }
}

static void flush(struct message *message) {
    send_all(message, message->buffer, message->used);
    message->used = 0;
}

static void append(struct message *message, const void *bytes, size_t size) {
    if (size > sizeof message->buffer - message->used) {
        flush(message);
        send_all(message, bytes, size);
    } else if (size > 0) {
        memcpy(message->buffer + message->used, bytes, size);
        message->used += size;
    }
}

void begin_message(struct message *message, const char *topic) {
    message->used = 0;
    message->link = open_connection();
    put_text(message, topic);
    put_process_id(message);
}

void put_bytes(struct message *message, const void *bytes, size_t size) {
    uint64_t length = size;
    append(message, &length, sizeof length);
    append(message, bytes, size);
}

void put_text(struct message *message, const char *text) {
    put_bytes(message, text, text ? strlen(text) : 0);
}

void put_number(struct message *message, uint64_t number) {
    put_bytes(message, &number, sizeof number);
}

void put_handle(struct message *message, handle object) {
    put_number(message, (uintptr_t)object);
}

void put_info_text(struct message *message, info_query query, handle object, cl_uint name) {
    size_t size = 0;
    query(object, name, 0, NULL, &size);
    char *text = calloc(size + 1, 1);
    if (text) query(object, name, size, text, NULL);
    put_text(message, text);
    free(text);
}

void put_device(struct message *message, handle device) {
    handle platform = NULL;
    next.GetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    put_info_text(message, next.GetPlatformInfo, platform, CL_PLATFORM_NAME);
    put_info_text(message, next.GetDeviceInfo, device, CL_DEVICE_NAME);
}

static bool receive(struct message *message, void *bytes, size_t size) {
    while (size > 0 && message->link != NO_CONNECTION) {
        size_t received = receive_some(message->link, bytes, size);
        if (received == 0) hang_up(message);
        bytes = (char *)bytes + received;
        size -= received;
    }
    return size == 0;
}

uint64_t send_message_for_text(struct message *message, char **text) {
    struct {
        uint64_t number, text_size;
    } answer;
    append(message, &END_OF_MESSAGE, sizeof END_OF_MESSAGE);
    flush(message);
    if (!receive(message, &answer, sizeof answer)) answer.number = answer.text_size = 0;
    *text = answer.text_size ? calloc(answer.text_size + 1, 1) : NULL;
    if (*text && !receive(message, *text, answer.text_size)) {
        free(*text);
        *text = NULL;
    }
    hang_up(message);
    return answer.number;
}

uint64_t send_message(struct message *message) {
    char *text;
    uint64_t answer = send_message_for_text(message, &text);
    free(text);
    return answer;
}

void tell_status(uint64_t call_id, cl_int status, handle result) {
    if (!call_id) return;
    struct message message;
    begin_message(&message, "status");
    put_number(&message, call_id);
    put_number(&message, (uint64_t)status);
    put_handle(&message, result);
    send_message(&message);
}
