"""What all pages share: their surroundings, and the way that a request is refused."""

from __future__ import annotations

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.functional import SimpleLazyObject

from symopt.web.models import Course


def surroundings(request: HttpRequest) -> dict[str, object]:
    return {"course": SimpleLazyObject(Course.objects.get), "me": getattr(request, "person", None)}


def wants_json(request: HttpRequest) -> bool:
    return request.headers.get("Accept", "").startswith("application/json")


def refusal(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if wants_json(request):
        return JsonResponse({"error": f"{title}. {advice}"}, status=status)
    return render(request, "site/refusal.html", {"title": title, "advice": advice}, status=status)


def malformed(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "If you run this site under a name of its own, start it with --url."
    return refusal(request, 400, "The request was not understood", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 403, "That is not allowed", str(exception))


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refusal(request, 403, "This page is out of date", "Reload it, and try again. The site needs cookies.")


def missing(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 404, "There is no such page", "It may not be open yet, or its address has a slip.")


def failed(request: HttpRequest) -> HttpResponse:
    """It does without the database, which may be what failed."""
    words = {"title": "Something went wrong", "advice": "What was saved is safe. Try again in a moment."}
    if wants_json(request):
        return JsonResponse({"error": ". ".join(words.values())}, status=500)
    return HttpResponse(render_to_string("site/refusal.html", words), status=500)
