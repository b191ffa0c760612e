/* Two ranks of one job meet again: twice through a port, or with an argument through a socket on
 * the loopback interface. Each new communicator carries one message, whose size tells which. */
#include <arpa/inet.h>
#include <unistd.h>

#include "common.h"

static MPI_Comm through_port(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm comm;
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, WORLD);
    (rank == 0 ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm);
    return comm;
}

static MPI_Comm through_socket(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    int link = socket(AF_INET, SOCK_STREAM, 0);
    MPI_Comm comm;
    CHECK(rank != 0 ||
          !(bind(link, any, length) || listen(link, 1) || getsockname(link, any, &length)));
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, WORLD);
    CHECK(rank == 0 ? (link = accept(link, NULL, NULL)) >= 0 : connect(link, any, length) == 0);
    MPI_Comm_join(link, &comm);
    return comm;
}

int main(int argc, char **argv)
{
    MPI_Comm comms[2];
    MPI_Request requests[2];
    (void)argv;
    start(MPI_THREAD_SINGLE);
    for (int i = 0; i < 2; i++)
        comms[i] = argc > 1 ? through_socket() : through_port();
    for (int i = 0; i < 2; i++)
        if (rank == 0)
            MPI_Isend(out, i + 1, MPI_BYTE, 0, 0, comms[i], &requests[i]);
        else
            MPI_Irecv(in + 2 * i, 2, MPI_BYTE, 0, 0, comms[1 - i], &requests[i]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    for (int i = 0; i < 2; i++)
        MPI_Comm_disconnect(&comms[i]);
    return MPI_Finalize();
}
