"""The C text of one wrapper."""

from collections.abc import Iterable

from prototypes import Function
from roles import Clauses

ACTIONS = ("action", "second_action")

# The calls that programs make most get a fast path, at the price of some 2 KiB of code each.
FAST = {"MPI_Send", "MPI_Isend", "MPI_Issend", "MPI_Recv", "MPI_Irecv", "MPI_Sendrecv",
        "MPI_Allreduce", "MPI_Barrier", "MPI_Bcast", "MPI_Reduce"}


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def statements(texts: Iterable[str]) -> list[str]:
    return [text + ";" for text in texts]


def real_call(function: Function, passes: Iterable[str] = ()) -> str:
    replaced = dict(text.split(" ", 1) for text in passes)
    arguments = ", ".join(replaced.get(p.name, p.name) for p in function.parameters)
    return f"MT_NEXT({function.name})({arguments})"


def definition(prefix: str, function: Function, body: list[str]) -> str:
    parameters = ", ".join(p.declaration for p in function.parameters) or "void"
    return "\n".join([f"{prefix}{parameters})", "{", *indented(body), "}", ""])


def timed_wrapper(function: Function) -> str:
    """The name is in brackets, since the handle conversions can be macros as well."""
    return definition(f"{function.returns} ({function.name})(", function, [
        "mt_call *call = MT_PLAIN_BEGIN();",
        f"{function.returns} returned = {real_call(function)};",
        "mt_plain_finish(call);",
        "return returned;"])


class TrackingWrapper:
    """A wrapper that records operations or follows handles."""

    def __init__(self, function: Function, clauses: Clauses) -> None:
        self.function = function
        self.clauses = clauses
        self.rules = dict(zip(ACTIONS, clauses["does"]))
        last = function.parameters[-1]
        self.status = last.name if last.type == "MPI_Status*" else None
        self.request = last.name if last.type == "MPI_Request*" else None
        self.is_persistent = function.stem.endswith("_init")

    def rule(self, action: str, may_ask: str) -> str:
        name, arguments = self.rules[action].removesuffix(")").split("(", 1)
        return f"mt_rule_{name}({', '.join(filter(None, [may_ask, arguments]))})"

    def describing(self) -> list[str]:
        return [f"mt_action {action} = {self.rule(action, 'false')};" for action in self.rules]

    def calling(self) -> list[str]:
        lines = [f"mt_action_begin(&{action});" for action in self.rules]
        if not self.request:
            lines += [f"mt_record_await(call, &{action}.op);" for action in self.rules]
        if self.status:
            lines += ["MPI_Status own_status;",
                      f"if ({self.status} == MPI_STATUS_IGNORE)",
                      f"    {self.status} = &own_status;"]
        lines += [f"int result = {real_call(self.function, self.clauses['passes'])};"]
        if not self.clauses["polls"]:
            return [*lines, "mt_record_returned(call);"]
        return [*lines, f"if (result == MPI_SUCCESS && !{self.clauses['polls'][0]})",
                "    mt_record_polled(call);", "else", "    mt_record_returned(call);"]

    def amending(self) -> list[str]:
        return [line for action in self.rules for line in (
            f"if (mt_action_needs_amending(&{action}, result))",
            f"    {action} = mt_action_amend({action}, {self.rule(action, 'true')});")]

    def operations(self) -> list[str]:
        if self.is_persistent:
            return [f"mt_request_persist(call, action, *{self.request});"]
        if self.rules and self.request:
            return self.posting(f"mt_request_post_as(call, &%s, posted, *{self.request})",
                                f"MT_HANDLE(*{self.request})")
        if self.clauses["keeps"]:
            return self.posting("mt_request_post(call, &%s, posted)", self.clauses["keeps"][0])
        return [f"mt_action_done(call, &{action}, {self.status or 'NULL'});"
                for action in self.rules]

    def posting(self, post: str, handle: str) -> list[str]:
        return ["mt_request *posted = NULL;",
                *(f"posted = {post % action};" for action in self.rules),
                f"mt_request_keep(call, posted, {handle});"]

    def outcome(self) -> list[str]:
        success = self.operations()
        if any("origin" in text for text in self.clauses["then"]):
            success += ["mt_comm_origin origin = mt_action_origin(&action);"]
        success += statements(self.clauses["then"])
        if not success:
            return []
        status = self.status or "NULL"
        failure = [f"mt_action_fail(call, mt_action_copy(&{action}), result, {status});"
                   for action in self.rules]
        return ["if (MT_LIKELY(result == MPI_SUCCESS)) {", *indented(success),
                *(["} else {", *indented(failure)] if failure else []), "}"]

    def ending(self) -> list[str]:
        return [*self.outcome(), *statements(self.clauses["last"]),
                "mt_record_end(call);", "return result;"]

    def general_body(self) -> list[str]:
        return ["if (mt_record_is_off(call))", f"    return {real_call(self.function)};",
                *statements(self.clauses["first"]),
                *self.describing(), *self.calling(), *self.amending(), *self.ending()]

    def fast_body(self, general: str) -> list[str]:
        """It hands the rare cases on before the real call, so few values live across that."""
        arguments = ", ".join(p.name for p in self.function.parameters)
        hand_on = f"    return {general}(call, {arguments});"
        simple = " && ".join(f"mt_action_is_simple(&{action})" for action in self.rules)
        return ["mt_call *call = MT_CALL_BEGIN();",
                "if (mt_record_rests(call))", f"    return {real_call(self.function)};",
                "if (MT_UNLIKELY(!call))", hand_on,
                *self.describing(), f"if (MT_UNLIKELY(!({simple})))", hand_on,
                *self.calling(), *self.ending()]

    def text(self) -> str:
        name = self.function.name
        if name not in FAST:
            return definition(f"int {name}(", self.function,
                              ["mt_call *call = MT_PLAIN_BEGIN();", *self.general_body()])
        general = f"general_{self.function.stem.lower()}"
        return "\n".join([
            definition(f"MT_GENERAL int {general}(mt_call *call, ", self.function,
                       self.general_body()),
            definition(f"MT_FAST int {name}(", self.function, self.fast_body(general))])
