"""A package is a folder with a `VERSION` file. This plugin is made from the WIT package alone."""

import hashlib
import posixpath

from componentize_py_types import Err, Ok
from wit_world import exports
from wit_world.imports import host, types

PATTERN = "**/VERSION"


def file_in(folder: str) -> str:
    return "VERSION" if folder == "." else f"{folder}/VERSION"


def version_in(text: str) -> str:
    return text.removeprefix("\ufeff").strip()


def member(path: str) -> types.Member:
    folder = posixpath.dirname(path)
    name = posixpath.basename(folder) or "root"
    return types.Member(folder or ".", name, id=None, versioned=True, publishable=False, extra=[])


def describe(package: types.PackageRef) -> types.PackageInfo:
    path = file_in(package.path)
    return types.PackageInfo(
        id=package.id,
        name=package.id,
        location=types.Location(path, span=None, extra=[]),
        version=version_in(host.read_text(path)),
        tagged=None,
        version_source=None,
        publishable=False,
        tag_prefix=None,
        memo="",
        extra=[],
    )


def bump(package: types.PackageRef, release: types.Release) -> types.Edit:
    path = file_in(package.path)
    text = host.read_text(path)
    digest = hashlib.sha256(text.encode()).hexdigest()
    edited = text.replace(version_in(text), release.spelling)
    return types.Edit(path, digest, edited, packages=[package.id], extra=[])


class Ecosystem(exports.Ecosystem):
    def metadata(self, context: types.Context) -> types.MetadataReply:
        return types.MetadataReply("example.version-file", "1.0.0", [PATTERN], [], [])

    def discover(self, context: types.Context) -> types.DiscoverReply:
        return types.DiscoverReply([member(path) for path in host.list_files(PATTERN)], [], [])

    def inspect(
        self, context: types.Context, packages: list[types.PackageRef]
    ) -> types.InspectReply:
        reply = types.InspectReply(packages=[], edges=[], diagnostics=[], extra=[])
        for package in packages:
            try:
                reply.packages.append(describe(package))
            except Err as refusal:
                message, advice = refusal.value.message, "Add the file, with a version in it."
                problem = types.Diagnostic("error", "unreadable", message, advice, None, [])
                reply.diagnostics.append(problem)
        return reply

    def judge(
        self,
        context: types.Context,
        proposals: list[types.Proposal],
        questions: list[types.Question],
    ) -> types.JudgeReply:
        return types.JudgeReply(
            releases=[Ok(types.Release(one.next, one.next, [])) for one in proposals],
            answers=[None for _ in questions],
            diagnostics=[],
            extra=[],
        )

    def plan_edits(self, context: types.Context, plan: types.Plan) -> types.EditsReply:
        own = (package for package in plan.packages if package.ecosystem == context.ecosystem)
        edits = [bump(package.reference, package.next) for package in own if package.next]
        return types.EditsReply(edits, [], [])
