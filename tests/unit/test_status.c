/* The diagnosis and the screen of `status`, for jobs that are too large or too rare to run. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>

#include "base/clock.h"
#include "status/screen.h"

#include <cmocka.h>

enum { RANKS = 10000, SCREEN_LINES = 36, SITES = 100, WORLD = 1 };
enum { RECV, IRECV, ISEND, WAITALL, WAITANY, BCAST, ALLREDUCE, SENDRECV, NAMED_SITES };

static mt_places *places;
static int world_size;

static void await(mt_profile *p, int site, int post_site, mt_op_kind kind, int peer)
{
    bool is_collective = mt_op_is_collective(kind);
    assert_int_equal(MT_APPEND(&p->pending, .site = site, .post_site = post_site, .kind = kind,
                               .duration_ns = 60 * MT_NS_PER_SECOND, .comm = WORLD, .peer = peer,
                               .tag = is_collective ? MT_TAG_NONE : 1, .bytes = 1 << 20),
                     MT_OK);
}

static void count_messages(mt_profile *p, int peer, int sent, int received)
{
    assert_int_equal(
        MT_APPEND(&p->peers, peer, .messages_sent = sent, .messages_received = received), MT_OK);
}

static void name_sites(mt_profile *p)
{
    static const char *const functions[] = {"MPI_Recv",      "MPI_Irecv",   "MPI_Isend",
                                            "MPI_Waitall",   "MPI_Waitany", "MPI_Bcast",
                                            "MPI_Allreduce", "MPI_Sendrecv"};
    for (int i = 0; i < SITES; i++) {
        mt_site_row site = {.function = functions[i < NAMED_SITES ? i : RECV],
                            .module = "app",
                            .build_id = "",
                            .offset = i};
        assert_int_equal(
            mt_places_remember(&places, &site, &(mt_place){"f", "app.c", .line = i + 1}), 0);
        assert_int_equal(MT_APPEND(&p->sites, site.function, site.module, "", .offset = i), MT_OK);
    }
    assert_int_equal(MT_APPEND(&p->members, 0, world_size, 1), MT_OK);
    assert_int_equal(
        MT_APPEND(&p->comms, WORLD, .size = world_size, .ranges = 1, .name = "MPI_COMM_WORLD"), 0);
    assert_int_equal(MT_APPEND(&p->last_calls, 0, ALLREDUCE, 0), MT_OK);
}

/* Checks the screen of a job in which `act` says what each rank does. */
static void expect(int ranks, void (*act)(mt_profile *, int rank), const char *const *texts)
{
    mt_snapshot snapshot = {0};
    mt_profile profile = {0};
    world_size = ranks;
    name_sites(&profile);
    for (int rank = 0; rank < ranks; rank++) {
        profile.info = (mt_rank_info){.rank = rank,
                                      .world_size = ranks,
                                      .ending = MT_ENDING_RUNNING,
                                      .command = "app",
                                      .host = "node",
                                      .seen_ns = 61 * MT_NS_PER_SECOND};
        profile.pending.count = profile.peers.count = 0;
        act(&profile, rank);
        assert_int_equal(mt_snapshot_add(&snapshot, &profile, &places, 0), MT_OK);
    }
    char *screen;
    assert_int_equal(mt_screen_draw(&snapshot, 62 * MT_NS_PER_SECOND, false, &screen), MT_OK);
    int lines = 0;
    for (const char *letter = screen; *letter; letter++)
        lines += *letter == '\n';
    assert_in_range(lines, 1, SCREEN_LINES);
    for (; *texts; texts++)
        if (!strstr(screen, *texts))
            fail_msg("no \"%s\" in\n%s", *texts, screen);
    free(screen);
    mt_snapshot_free(&snapshot);
    mt_profile_free(&profile);
    mt_places_free(&places);
}

#define TEST(name, ranks, ...)                                                                     \
    static void name##_act(mt_profile *p, int rank);                                               \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        expect(ranks, name##_act, (const char *[]){__VA_ARGS__, NULL});                            \
    }                                                                                              \
    static void name##_act(mt_profile *p, int rank)

TEST(a_ring_of_10000_is_one_line, RANKS, "Deadlock, a cycle of 10000 ranks: rank 0 waits",
     "and so on, until rank 9999 waits in MPI_Recv at f (app.c:1) for rank 0 (tag 1).\n",
     "\n0-9999 (10000)  ", "  in MPI_Recv at f (app.c:1) from rank+1, tag 1\n")
{
    await(p, RECV, RECV, MT_OP_RECEIVE, (rank + 1) % RANKS);
}

TEST(one_rank_holds_up_9999_through_a_neighbour, RANKS, "\nRank 4321 is still computing, ",
     "; ranks 0-4320,4322-9999 wait for it.\n",
     "\nRanks 4320-4321 are missing from MPI_Allreduce at f (app.c:7) on MPI_COMM_WORLD",
     "\n0-4319,4322-9999 (9998)  ", "in MPI_Recv at f (app.c:1) from 4321, tag 1\n")
{
    if (rank == 4320)
        await(p, RECV, RECV, MT_OP_RECEIVE, 4321);
    else if (rank != 4321)
        await(p, ALLREDUCE, ALLREDUCE, MT_OP_ALL_TO_ALL, MT_PEER_NONE);
}

TEST(thousands_of_cycles_at_many_sites_still_fit, RANKS, "That makes 2 of 4999 cycles.\n",
     " more groups; --all shows them\n", "\n9998-9999  ", "computing, after")
{
    if (rank < RANKS - 2)
        await(p, NAMED_SITES + rank % 90, NAMED_SITES + rank % 90, MT_OP_RECEIVE, rank ^ 1);
}

/* All but rank 7 are in the exchange; what they sent each other is not held against them. */
TEST(a_halo_exchange_blames_no_neighbour_that_has_sent, RANKS, "\nRank 7 is still computing, ",
     "; ranks 6,8 wait for it.\n",
     "MPI_Irecv at f (app.c:2) from ranks between 0 and 9999, tag 1\n")
{
    for (int step = -1; step <= 1; step += 2) {
        int peer = (rank + step + RANKS) % RANKS;
        count_messages(p, peer, rank == 7 ? 5 : 6, 5);
        if (rank == 7)
            continue;
        await(p, WAITALL, IRECV, MT_OP_RECEIVE, peer);
        await(p, WAITALL, ISEND, MT_OP_SEND, peer);
    }
}

TEST(a_long_transfer_is_no_deadlock, 2, "\nNo rank is waiting for another", "sending to 1")
{
    await(p, SENDRECV, SENDRECV, MT_OP_SEND, !rank);
    await(p, SENDRECV, SENDRECV, MT_OP_RECEIVE, !rank);
}

TEST(calls_that_have_just_begun_are_no_deadlock, 2, "\nNo rank is waiting for another")
{
    await(p, RECV, RECV, MT_OP_RECEIVE, !rank);
    p->pending.rows[0].duration_ns = 1000;
}

TEST(waitany_is_no_deadlock_while_one_peer_can_send, 3, "old.\n\nRank 2 is still computing, ",
     "; ranks 0-1 wait for it.\n")
{
    if (rank == 0)
        await(p, WAITANY, IRECV, MT_OP_RECEIVE, 2);
    if (rank < 2)
        await(p, rank ? RECV : WAITANY, rank ? RECV : IRECV, MT_OP_RECEIVE, !rank);
}

TEST(wildcards_all_round_are_a_deadlock, 3, "\nDeadlock, with no rank left that could send: ",
     "in MPI_Recv at f (app.c:1) from any rank, tag 1\n")
{
    (void)rank;
    await(p, RECV, RECV, MT_OP_RECEIVE, MT_PEER_ANY);
}

TEST(roots_that_differ_are_different_collectives, 4,
     "different collectives on MPI_COMM_WORLD: ranks 0-2 called MPI_Bcast at f (app.c:6) with "
     "root 1; rank 3 called MPI_Bcast at f (app.c:6) with root 0.\n")
{
    await(p, BCAST, BCAST, MT_OP_ONE_TO_ALL, rank < 3);
}

TEST(a_rank_that_exited_and_an_old_view_are_told, 3, "\nRank 1 exited without MPI_Finalize, ",
     "; ranks 0,2 wait for it.\n", "old; the oldest is rank 2's.\n")
{
    if (rank == 1)
        p->info.ending = MT_ENDING_EXITED;
    else
        await(p, RECV, RECV, MT_OP_RECEIVE, 1);
    if (rank == 2)
        p->info.epoch_offset_ns = -30 * MT_NS_PER_SECOND;
}

TEST(the_rank_that_crashed_is_told_from_those_killed_after_it, 3, "\nRank 1 died first, ",
     "; ranks 0,2 waited for it.\n")
{
    p->info.ending = MT_ENDING_UNKNOWN;
    if (rank == 1)
        p->info.seen_ns -= 2 * MT_NS_PER_SECOND;
    else
        await(p, RECV, RECV, MT_OP_RECEIVE, 1);
}

TEST(a_deadlock_is_still_named_when_its_ranks_were_killed_one_by_one, 2, "\nRank 0 died first, ",
     "\nDeadlock, a cycle of 2 ranks: rank 0 waited")
{
    p->info.ending = MT_ENDING_UNKNOWN;
    p->info.seen_ns -= rank ? 0 : 10 * MT_NS_PER_SECOND;
    await(p, RECV, RECV, MT_OP_RECEIVE, !rank);
}

TEST(ranks_that_all_exit_when_their_launcher_dies_are_not_blamed, 3,
     "\nAll ranks exited without MPI_Finalize, with status 195, after 61.0 s.\n")
{
    p->info.ending = MT_ENDING_UNKNOWN;
    p->info.exit_status = 195;
    p->info.died_ns = p->info.seen_ns + rank;
}

/* Rank 0 ends so after a minute. Rank 1 has then been in a call for 59 s, and is killed later. */
static bool is_over(mt_ending ending, const char *function, int signal, int seconds_later)
{
    mt_finalizing all = {0};
    mt_profile profile = {
        .info = {.world_size = 2, .ending = ending, .end_ns = 60 * MT_NS_PER_SECOND}};
    mt_finalizing_add(&all, &profile);
    profile.info = (mt_rank_info){.world_size = 2,
                                  .ending = MT_ENDING_UNKNOWN,
                                  .end_signal = signal,
                                  .end_ns = MT_NS_PER_SECOND,
                                  .died_ns = (60 + seconds_later) * MT_NS_PER_SECOND};
    assert_int_equal(MT_APPEND(&profile.sites, .function = function), MT_OK);
    assert_int_equal(MT_APPEND(&profile.pending, .site = 0), MT_OK);
    mt_finalizing_add(&all, &profile);
    mt_profile_free(&profile);
    return mt_finalizing_is_over(&all);
}

static void only_a_rank_killed_on_its_way_out_counts_as_finalized(void **state)
{
    (void)state;
    assert_true(is_over(MT_ENDING_FINALIZED, "MPI_Finalize", SIGTERM, 1));
    assert_true(is_over(MT_ENDING_FINALIZED, "MPI_Finalize", 0, 9));
    assert_false(is_over(MT_ENDING_FINALIZED, "MPI_Finalize", SIGTERM, 11));
    assert_false(is_over(MT_ENDING_FINALIZED, "MPI_Finalize", SIGSEGV, 1));
    assert_false(is_over(MT_ENDING_FINALIZED, "MPI_Recv", SIGTERM, 1));
    assert_false(is_over(MT_ENDING_UNKNOWN, "MPI_Finalize", SIGTERM, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_of_10000_is_one_line),
        cmocka_unit_test(one_rank_holds_up_9999_through_a_neighbour),
        cmocka_unit_test(thousands_of_cycles_at_many_sites_still_fit),
        cmocka_unit_test(a_halo_exchange_blames_no_neighbour_that_has_sent),
        cmocka_unit_test(a_long_transfer_is_no_deadlock),
        cmocka_unit_test(calls_that_have_just_begun_are_no_deadlock),
        cmocka_unit_test(waitany_is_no_deadlock_while_one_peer_can_send),
        cmocka_unit_test(wildcards_all_round_are_a_deadlock),
        cmocka_unit_test(roots_that_differ_are_different_collectives),
        cmocka_unit_test(a_rank_that_exited_and_an_old_view_are_told),
        cmocka_unit_test(the_rank_that_crashed_is_told_from_those_killed_after_it),
        cmocka_unit_test(a_deadlock_is_still_named_when_its_ranks_were_killed_one_by_one),
        cmocka_unit_test(ranks_that_all_exit_when_their_launcher_dies_are_not_blamed),
        cmocka_unit_test(only_a_rank_killed_on_its_way_out_counts_as_finalized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
