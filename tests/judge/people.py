"""The users of every judged site. Run as a program, it prints each with its group."""

GROUP_OF = {
    "ana": "physics",
    "amy": "physics",
    "ben": "chemistry",
    "cleo": "science",
    "dev": None,
    "eve": None,
    "fay": None,
}


def account_of(user):
    return GROUP_OF[user] or "guests"


def qos_of(group):
    """Only that group's jobs name it."""
    return f"lab-{group}"


def is_member(user, entry, qos=None):
    """Whether an owner or a guarantee of the policy names the user. With a `qos`, for such a job."""
    if "qos" in entry and entry["qos"] != (qos_of(GROUP_OF[user]) if qos is None else qos):
        return False
    return (
        user in entry.get("users", ())
        or GROUP_OF[user] in (*entry.get("groups", ()), entry.get("owner", ""))
        or account_of(user) in entry.get("accounts", ())
        or ("qos" in entry and not entry.keys() & {"users", "groups", "accounts"})
    )


if __name__ == "__main__":
    for name, group in GROUP_OF.items():
        print(name, group or "")
