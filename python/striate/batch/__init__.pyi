from ._executors import connect as connect
from ._executors import imap as imap
from ._executors import stoppable_threads as stoppable_threads
from ._executors import worker_count as worker_count
from ._jobs import Job as Job
from ._runner import Results as Results
from ._runner import run as run
