/* Symbols, as compilers write them, and the names that their authors wrote. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/demangle.h"

static void assert_name(const char *symbol, mt_spelling spelling, const char *expected)
{
    char name[MT_NAME_SIZE];
    mt_demangle(symbol, spelling, name);
    assert_string_equal(name, expected);
}

static void each_symbol_gives_its_name(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii.cold", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZN12_GLOBAL__N_14GridD2Ev", "Grid::~Grid"},
        {"_ZNK4GridclEii", "Grid::operator()"},
        {"_ZN4GridixEm", "Grid::operator[]"},
        {"_ZlsIiERSoS0_RK3BoxIT_E", "operator<< <int>"},
        {"_ZN4FoammiIddEEvT_T0_", "Foam::operator-<double, double>"},
        {"_ZgtIiEbT_S0_", "operator><int>"},
        {"_ZltIiEbT_S0_", "operator< <int>"},
        {"_ZN4GridpLIdEEvT_", "Grid::operator+=<double>"},
        {"_ZN4GridptEv", "Grid::operator->"},
        {"__GI_strtod", "strtod"},
        {"_ZNK4GridcvdEv", "Grid::operator double"},
        {"_Znwm@@GLIBCXX_3.4", "operator new"},
        {"_Z4nameB5cxx11v", "name"},
        {"_Z3runIPFviEEvT_", "run<void (*)(int)>"},
        {"_ZZNK4Grid4stepEiENKUlvE_clEv", "Grid::step::lambda"},
        {"_ZZ4stepvENK3$_0clEi", "step::lambda"},
        {"_Z5solveIiEDTcl1ffp_EET_._omp_fn.3", "solve<int>"},
        {"solve.constprop.0.isra.0", "solve"},
        {"solve.omp_outlined", "solve"},
        {".omp_outlined..7", "[OpenMP region]"},
        {"__mp_MOD_mp_sum_rv", "mp::mp_sum_rv"},
        {"__grid.impl_MOD_relax._omp_fn.0", "grid::relax"},
        {"grid_mp_relax_", "grid::relax"},
        {"gridrelax_IP_inner_", "gridrelax::inner"},
        {"relax$grid_", "grid::relax"},
        {"_QMgridFrelaxPinner", "grid::relax::inner"},
        {"_QPdgemm", "dgemm"},
        {"dgemm_", "dgemm"},
        {"MAIN__", "MAIN"},
        {"__libc_start_main@@GLIBC_2.34", "__libc_start_main"},
        {"_Znonsense", "_Znonsense"},
        {"", ""},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        assert_name(pairs[i][0], MT_SPELT_BY_ANY, pairs[i][1]);
    assert_name("stop_mp_run_", MT_SPELT_BY_GFORTRAN, "stop_mp_run");
    assert_name("private_", MT_SPELT_IN_SOURCE, "private_");
}

static void a_long_name_loses_its_deepest_template_arguments(void **state)
{
    (void)state;
    assert_name(
        "_Z4fillISt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS6_EEEvT_",
        MT_SPELT_BY_ANY,
        "fill<std::vector<std::__cxx11::basic_string<...>, std::allocator<...> > >");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_symbol_gives_its_name),
        cmocka_unit_test(a_long_name_loses_its_deepest_template_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
