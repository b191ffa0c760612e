/* Groups of 10,000 ranks, which no test can start. MPI's group calls are stood in for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "adapter/track/members.h"
#include "adapter/track/world.h"

enum { RANKS = 10000, COMMS = 1000 };

static int world_ranks[RANKS];

bool mt_world_group(MPI_Group *group)
{
    *group = (MPI_Group)0;
    return true;
}

int PMPI_Group_size(MPI_Group group, int *size)
{
    (void)group;
    *size = RANKS;
    return MPI_SUCCESS;
}

int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                               int ranks2[])
{
    (void)group1, (void)group2;
    for (int i = 0; i < n; i++)
        ranks2[i] = world_ranks[ranks1[i]];
    return MPI_SUCCESS;
}

int PMPI_Group_free(MPI_Group *group)
{
    (void)group;
    return MPI_SUCCESS;
}

static mt_members *group_of(int (*world_rank)(int))
{
    for (int i = 0; i < RANKS; i++)
        world_ranks[i] = world_rank(i);
    mt_members *members = mt_members_of_group((MPI_Group)0);
    assert_non_null(members);
    assert_int_equal(members->size, RANKS);
    return members;
}

/* Returns how many ranges it took. */
static int check_translation(int (*world_rank)(int))
{
    mt_members *members = group_of(world_rank);
    mt_rank_map ranks = mt_members_ranks(members);
    for (int i = 0; i < RANKS; i++)
        assert_int_equal(mt_ranks_world_rank(ranks, i),
                         world_rank(i) == MPI_UNDEFINED ? MT_PEER_FOREIGN : world_rank(i));
    int ranges = members->range_count;
    mt_members_release(members);
    return ranges;
}

static int every_third_downwards(int rank)
{
    return 3 * (RANKS - rank);
}

static int transposed(int rank)
{
    return rank % 100 * 100 + rank / 100;
}

static int scrambled(int rank)
{
    return (int)((int64_t)rank * rank % 20011);
}

static int foreign_in_the_middle(int rank)
{
    return rank > 0 && rank < RANKS - 2 ? MPI_UNDEFINED : rank;
}

static void regular_groups_take_few_ranges(void **state)
{
    (void)state;
    assert_int_equal(check_translation(every_third_downwards), 1);
    assert_int_equal(check_translation(transposed), 100);
    assert_int_equal(check_translation(foreign_in_the_middle), 3);
}

static void any_group_takes_at_most_a_range_for_two_ranks(void **state)
{
    (void)state;
    assert_in_range(check_translation(scrambled), 1, RANKS / 2);
}

static void equal_groups_share_one_copy(void **state)
{
    (void)state;
    mt_members *first = group_of(scrambled), *other = group_of(transposed);
    assert_int_not_equal(first->digest, other->digest);
    for (int i = 1; i < COMMS; i++)
        assert_ptr_equal(group_of(scrambled), first);
    for (int i = 1; i < COMMS; i++)
        mt_members_release(first);
    assert_int_equal(mt_members_world_rank(first, 141), 141 * 141);
    mt_members_release(first);
    mt_members_release(other);
}

static void a_map_grows_and_recycles_its_nodes(void **state)
{
    (void)state;
    static mt_handle_map map = MT_HANDLE_MAP(mt_handle_node);
    static mt_handle_node *nodes[RANKS];
    assert_true(mt_handle_map_start(&map));
    for (int i = 0; i < RANKS; i++)
        mt_handle_map_insert(&map, nodes[i] = mt_handle_map_new(&map), 512 * i);
    for (int i = 1; i < RANKS; i += 2)
        mt_handle_map_remove(&map, nodes[i]);
    for (int i = 0; i < RANKS; i++)
        assert_ptr_equal(mt_handle_map_find(&map, 512 * i), i % 2 ? NULL : nodes[i]);
    assert_ptr_equal(mt_handle_map_new(&map), nodes[RANKS - 1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_groups_take_few_ranges),
        cmocka_unit_test(any_group_takes_at_most_a_range_for_two_ranks),
        cmocka_unit_test(equal_groups_share_one_copy),
        cmocka_unit_test(a_map_grows_and_recycles_its_nodes),
    };
    return mt_members_start() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
