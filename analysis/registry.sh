#!/bin/sh
# registry.sh HEADER TYPE SUFFIX ARRAY FILE...
#
# Print C source for ARRAY: a pointer to the `const TYPE mt_NAME_SUFFIX` of each NAME.c, then NULL.
# So naming a file in its local.mk is all that it takes to register it.
set -eu
header=$1 type=$2 suffix=$3 array=$4
shift 4
names=$(printf '%s\n' "$@" | sed "s|.*/|mt_|; s|\\.c\$|_$suffix|")
echo "#include \"$header\""
echo "$names" | sed "s|.*|extern const $type &;|"
echo "const $type *const ${array}[] = {"
echo "$names" | sed 's|.*|    \&&,|'
echo '    NULL};'
