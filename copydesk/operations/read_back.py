"""Reading a piece's posts again, to see whether they are still what was approved."""

from contextlib import aclosing

from copydesk.desk import Desk
from copydesk.destinations import readings
from copydesk.destinations.destination import Post
from copydesk.destinations.kinds import destination_named, place_of
from copydesk.errors import DeskError
from copydesk.record import blobs, deliveries, runs
from copydesk.record.database import Record
from copydesk.record.deliveries import PostRow


async def differences_now(desk: Desk, record: Record, run: str) -> dict[str, list[str] | None]:
    """By destination, from the latest version that was sent there. None for one that cannot be read."""
    posts = await record.read(deliveries.posts_of, (await record.read(runs.get, run)).its_piece)
    return {name: await _of_one(desk, record, post) for name, post in posts.items()}


async def _of_one(desk: Desk, record: Record, post: PostRow) -> list[str] | None:
    try:
        async with aclosing(destination_named(desk, post.destination)) as destination:
            if not destination.can_be_read:
                return None
            if post.place != place_of(destination.settings.model_dump(mode="json")):
                return ["Its settings now lead elsewhere than the post went."]
            if not post.is_out:
                return ["It was retracted, and is back."] if await destination.is_out(post.remote_id) else []
            approved = Post.model_validate_json(await record.read(blobs.get, post.sha256))
            return readings.differences(destination.expected(approved), await destination.read(post.remote_id))
    except DeskError as error:
        return [f"It could not be read. {error.detail}"]
