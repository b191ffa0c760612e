# `mpitally predict`.
