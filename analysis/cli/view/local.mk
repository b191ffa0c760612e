# `mpitally view`.
