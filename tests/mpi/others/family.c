/* The parent spawns two children and sends each one integer. With an argument it uses
 * MPI_Comm_spawn_multiple, and an info that sets a variable of its own. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static MPI_Comm spawn_multiple(char *program)
{
    MPI_Comm children;
    MPI_Info infos[2] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Info_create(&infos[1]);
    MPI_Info_set(infos[1], "env", "HEIRLOOM=clock");
    MPI_Comm_spawn_multiple(2, (char *[]){program, program}, MPI_ARGVS_NULL, (int[]){1, 1}, infos,
                            0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    char value[MPI_MAX_INFO_VAL];
    int found;
    MPI_Info_get(infos[1], "env", sizeof value - 1, value, &found);
    printf("parent %s\n", value);
    MPI_Info_free(&infos[1]);
    return children;
}

int main(int argc, char **argv)
{
    MPI_Comm family;
    int gift = 42;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&family);
    if (family != MPI_COMM_NULL) {
        MPI_Recv(&gift, 1, MPI_INT, 0, 0, family, MPI_STATUS_IGNORE);
        const char *heirloom = getenv("HEIRLOOM");
        printf("child %d %s\n", gift, heirloom ? heirloom : "nothing");
    } else {
        if (argc > 1)
            family = spawn_multiple(argv[0]);
        else
            MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &family,
                           MPI_ERRCODES_IGNORE);
        for (int child = 0; child < 2; child++)
            MPI_Send(&gift, 1, MPI_INT, child, 0, family);
    }
    MPI_Comm_disconnect(&family);
    MPI_Finalize();
    return 0;
}
