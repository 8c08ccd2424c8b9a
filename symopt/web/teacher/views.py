from django.http import HttpResponse
from django.shortcuts import render

from symopt.web.access import INSTRUCTORS, Request, allow


@allow(INSTRUCTORS)
def home(request: Request) -> HttpResponse:
    return render(request, "site/base.html")
