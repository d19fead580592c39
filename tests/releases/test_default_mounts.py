import pytest

from core_runtime import RegisterPackError
from core_runtime.releases.candidate import form_candidate


def test_unknown_default_pack_is_named_with_its_line(bare_workspace):
    (bare_workspace.root / "core.toml").write_text('[mount]\n\nregister_pack_id = "ters_v1"\n')
    with pytest.raises(RegisterPackError, match=r"core\.toml:3: .*Did you mean 'terse_v1'"):
        form_candidate(bare_workspace)
