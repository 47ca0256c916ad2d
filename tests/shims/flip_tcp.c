/* Flips one bit in the data that this process receives from TCP, in every read of at least 4,000 bytes that
 * is shorter than 6,000. That hits a message of 5,000 bytes beneath any library, and misses the transport
 * probe's. */
#include <dlfcn.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/uio.h>

static ssize_t flip(const struct iovec *parts, ssize_t bytes)
{
    if (bytes < 4000 || bytes >= 6000)
        return bytes;
    size_t offset = (size_t)bytes - 100;
    for (; offset >= parts->iov_len; parts++)
        offset -= parts->iov_len;
    ((char *)parts->iov_base)[offset] ^= 1;
    return bytes;
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    static ssize_t (*real)(int, void *, size_t, int);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "recv");
    return flip(&(struct iovec){buf, n}, real(fd, buf, n, flags));
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    static ssize_t (*real)(int, struct msghdr *, int);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "recvmsg");
    return flip(message->msg_iov, real(fd, message, flags));
}
