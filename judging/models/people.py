"""Accounts, and what they are in each study."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.utils import timezone

from judging.models.handles import new_handle
from judging.models.studies import Study


class Account(AbstractUser):
    """Who is signed in.

    An account without a password belongs to one member, and is reached through that member's link.
    An account with a password may belong to many studies, and no link ever signs in to it. A
    superuser is an admin of every study.
    """

    #: A study that they were an admin of was deleted, and they may create one in its place.
    may_replace_study = models.BooleanField(default=False)


class Role(models.TextChoices):
    ASSESSOR = "assessor"
    RESEARCHER = "researcher"
    ADMIN = "admin"


class Member(models.Model):
    """A person in a study. Imported assessors and removed people have no account."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="members", db_index=False)
    account = models.ForeignKey(
        Account, models.SET_NULL, null=True, blank=True, related_name="memberships"
    )
    name = models.CharField(max_length=100)
    handle = models.CharField(max_length=24, unique=True, default=new_handle)
    role = models.CharField(max_length=10, choices=Role, default=Role.ASSESSOR)
    #: Empty for all topics. Photos without a topic go to anyone.
    topics = models.JSONField(default=list, blank=True)
    chose_topics = models.BooleanField(default=False)
    #: Left out of the results. Their judgments stay.
    excluded = models.BooleanField(default=False)
    #: Has, or once had, a role that shows the systems.
    unblinded = models.BooleanField(default=False)
    removed = models.BooleanField(default=False)
    link_hash = models.CharField(max_length=64, blank=True)
    link_expires_at = models.DateTimeField(null=True, blank=True)
    link_revoked = models.BooleanField(default=False)
    joined_at = models.DateTimeField(null=True, blank=True)
    #: Came through an open call, here or in the study that this one was published from.
    is_worker = models.BooleanField(default=False, db_default=False)
    #: The place that they work in, or did last.
    place = models.ForeignKey("Place", models.SET_NULL, null=True, blank=True, related_name="+")
    #: The `Doubt`s that a worker had when they were left out.
    left_out_for = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="member_name", fields=["study", "name"]),
            models.UniqueConstraint(name="member_account", fields=["study", "account"]),
            models.UniqueConstraint(
                name="member_link", fields=["link_hash"], condition=~Q(link_hash="")
            ),
            models.CheckConstraint(name="member_role", condition=Q(role__in=Role.values)),
            models.CheckConstraint(
                name="member_unblinded", condition=Q(role="assessor") | Q(unblinded=True)
            ),
            models.CheckConstraint(
                name="member_removed",
                condition=Q(removed=False) | Q(account__isnull=True, link_hash=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def may_replace(self, owner: "Member | None") -> bool:
        """A run, or predictions, that `owner` has added."""
        return self.is_admin or owner in (None, self)

    def may(self, role: Role) -> bool:
        """An admin may do all. Assessors and researchers may not do each other's work."""
        return self.role in (role, Role.ADMIN)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def may_hold_claims(self) -> bool:
        return self.may(Role.ASSESSOR) and not self.excluded and not self.removed

    @property
    def has_password(self) -> bool:
        return self.account is not None and self.account.has_usable_password()

    @property
    def is_site_admin(self) -> bool:
        return self.account is not None and self.account.is_superuser

    @property
    def link_expired(self) -> bool:
        return self.link_expires_at is not None and self.link_expires_at <= timezone.now()

    @property
    def has_access(self) -> bool:
        """Is signed in somewhere or can sign in."""
        return self.account_id is not None or (bool(self.link_hash) and not self.link_expired)


class ApiToken(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.label


class SignInAttempt(models.Model):
    """A failed sign-in or a joining of a call, kept for as long as it counts towards throttling."""

    #: A hash, since people type passwords into the name field.
    name_hash = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in attempt {self.pk}"
