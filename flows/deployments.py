"""The two deployments: validation on an event, and the nightly run on a schedule."""

from importlib.metadata import version
from typing import Any

from prefect import Flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import DeploymentApplyError, RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType

from nullsift.errors import InputError, NullsiftError
from nullsift.flows.nightly import nightly
from nullsift.flows.validate import validate_study as validate
from nullsift.runtime.settings import Settings
from nullsift.store.workspace import Workspace

SWEEP_FINISHED = "nullsift.sweep.finished"


def deployments(workspace: Workspace, settings: Settings) -> dict[Flow[..., Any], dict[str, Any]]:
    """Each flow, with the options of its deployment."""
    try:
        schedule = CronSchedule(cron=settings.cron, timezone=settings.timezone)
    except ValueError:
        raise InputError(
            f"{settings.cron!r} in the time zone {settings.timezone!r} is not a schedule. Give a cron line and an "
            'IANA zone, such as --cron "30 18 * * 1-5" --timezone America/New_York.'
        ) from None
    parameters = {"workspace": str(workspace.root)}
    trigger = DeploymentEventTrigger(
        expect={SWEEP_FINISHED}, parameters=parameters | {"study": "{{ event.payload.study }}"}
    )
    shared = {"parameters": parameters, "version": version("nullsift"), "entrypoint_type": EntrypointType.MODULE_PATH}
    return {validate: shared | {"triggers": [trigger]}, nightly: shared | {"schedules": [schedule]}}


def deploy(workspace: Workspace, settings: Settings, work_pool: str) -> list[str]:
    """Create or update both deployments on a work pool of the current server. Returns their names."""
    names = []
    try:
        with get_client(sync_client=True) as client:
            client.read_work_pool(work_pool)
        for flow, options in deployments(workspace, settings).items():
            deployment = RunnerDeployment.from_flow(flow, workspace.shared_name, work_pool_name=work_pool, **options)
            # Workers load each flow by its name in this module.
            deployment.entrypoint = f"{__name__}.{flow.name.removeprefix('nullsift-')}"
            deployment.apply()
            names.append(deployment.full_name)
    except ObjectNotFound:
        raise InputError(f"Prefect has no work pool {work_pool!r}. `prefect work-pool create` makes one.") from None
    except DeploymentApplyError as error:
        raise NullsiftError(f"Prefect refused a deployment: {error}") from None
    return names
