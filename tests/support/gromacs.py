"""A box of water for Debian's GROMACS."""

MDP = """integrator = md
dt = 0.002
nstlist = 20
coulombtype = PME
rcoulomb = 0.9
rvdw = 0.9
tcoupl = v-rescale
tc-grps = System
tau-t = 0.1
ref-t = 300
gen-vel = yes
gen-seed = 1
ld-seed = 1
"""
TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
SOL 1728
"""


def water(job, steps):
    """Prepares the input in the job's directory, and returns the command of a rank."""
    (job.directory / "water.mdp").write_text(MDP)
    (job.directory / "water.top").write_text(TOPOLOGY)
    job.run("gmx", "genconf", "-f", "/usr/share/gromacs/top/spc216.gro", "-nbox", 2, 2, 2, "-o",
            "water.gro")
    job.run("gmx", "grompp", "-f", "water.mdp", "-c", "water.gro", "-p", "water.top", "-o",
            "water.tpr")
    return ["gmx_mpi", "-nobackup", "mdrun", "-s", "water.tpr", "-nsteps", steps, "-ntomp", 1,
            "-notunepme", "-dlb", "no", "-pin", "off", "-noconfout"]
