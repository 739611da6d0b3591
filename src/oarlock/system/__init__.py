"""Every call that depends on the operating system. `import paddle` loads it, so it does without the slow pathlib."""

from oarlock.system.files import (
    copy_permissions,
    create_unnamed_file,
    is_trusted,
    lock_file,
    move_aside,
    name_file,
    open_to_read,
    remove_file,
    sync_folder,
    user_cache_folder,
)
from oarlock.system.pages import (
    SharedMemory,
    guarded_bytes,
    map_pages_now,
    peak_memory,
    prefer_huge_pages,
    release_pages,
    untouched_bytes,
)
from oarlock.system.processes import (
    around_fork,
    bequeath,
    die_when_closed,
    end_with_this_process,
    exit_at_once,
    inherit,
    receive_with_descriptor,
    replace_process,
    send_with_descriptor,
    shell_arguments,
    socket_pair,
)
from oarlock.system.processor import allowed_cores, arm_features, data_cache_sizes, usable_cores, yield_function
