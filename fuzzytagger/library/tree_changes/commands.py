"""What the owner can do with their keyword tree."""

from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.journal import Action
from fuzzytagger.library.report import Each, Report
from fuzzytagger.library.tree import keyword_list, lists, our_words
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.library.tree.typed import Typed
from fuzzytagger.library.tree_changes.editing import Editing, Plan
from fuzzytagger.library.tree_changes.renaming import Renaming
from fuzzytagger.metadata.fields import check_path


@dataclass(frozen=True)
class TreeCommands:
    editing: Editing

    def rename(self, old: str, new: str, dry_run: bool, each: Each | None) -> Report:
        def plan() -> Plan:
            return Renaming(self._tree(), self.editing.sync.models, Typed.of(old), Typed.of(new)).plan()

        return (
            self.editing.rehearse(plan(), each) if dry_run else self.editing.make(Action.RENAME, plan, each)
        )

    def block(self, text: str, is_blocked: bool, each: Each | None) -> Report:
        check_path(path := Typed.of(text).path)

        def plan() -> Plan:
            tree = self._tree()
            vocabulary, name = tree.vocabulary, tree.vocabulary.name(path[-1])
            if not (name in vocabulary or name in vocabulary.blocked or tree.index.cache.has_keyword(name)):
                raise TaggerError(f"“{path[-1]}” is no word that we give, and no photo has it.")
            decisions = our_words.with_block(vocabulary.decisions, vocabulary, name, is_blocked)
            return Plan(vocabulary.label(name) if name in vocabulary else path[-1], "", decisions)

        return self.editing.make(Action.BLOCK if is_blocked else Action.UNBLOCK, plan, each)

    def import_list(self, file: Path, each: Each | None) -> Report:
        words = keyword_list.read(file)
        name = file.name.encode(errors="replace").decode()
        report = self.editing.make(
            Action.IMPORT, lambda: Plan(name, "", lists.with_list(self._tree(), words)), each
        )
        return replace(report, words=len(words))

    def _tree(self) -> KeywordTree:
        return KeywordTree(self.editing.sync.index, self.editing.sync.models.vocabulary)
